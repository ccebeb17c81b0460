// Streamlit calls this whenever the drawing changes. It follows figures/drawing.js, which has watchDrawing.
export default function ({ data, parentElement, setTriggerValue }) {
  const drawing = parentElement.querySelector(".drawing");
  if (drawing.shown !== data.html) {
    const focused = parentElement.activeElement?.dataset.pick;
    drawing.innerHTML = drawing.shown = data.html;
    watchDrawing(drawing, data.can_pick && ((pick) => setTriggerValue("pick", pick)));
    // A person who uses the keyboard goes on from where they were.
    const again = [...drawing.querySelectorAll("[data-pick]")].find((one) => one.dataset.pick === focused);
    again?.focus({ preventScroll: true });
  }
}
