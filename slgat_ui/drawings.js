// Streamlit calls this whenever the drawing changes. It follows figures/drawing.js, which has watchDrawing.
export default function ({ data, parentElement, setTriggerValue }) {
  const drawing = parentElement.querySelector(".drawing");
  const report = (pick) => {
    drawing.wasPicked = true;
    setTriggerValue("pick", pick);
  };
  const nameOf = (element) => element?.dataset.role ?? element?.dataset.pick; // "Next" keeps only its role
  if (drawing.shown !== data.html) {
    const focused = nameOf(parentElement.activeElement);
    drawing.innerHTML = drawing.shown = data.html;
    watchDrawing(drawing, data.can_pick && report);
    if (drawing.wasPicked) drawing.querySelector("[data-reveal]")?.scrollIntoView({ block: "nearest" });
    drawing.wasPicked = false;
    // A person who uses the keyboard goes on from where they were.
    const again = [...drawing.querySelectorAll("[data-pick]")].find((one) => nameOf(one) === focused);
    again?.focus({ preventScroll: true });
  }
}
