// Lights up the related parts of a drawing. If `report` is given, it gets the data-pick of what is clicked.
function watchDrawing(drawing, report) {
  const light = (target) => {
    const source = target?.closest("[data-part]")?.dataset;
    const pointed = (source?.lights ?? source?.part)?.split(" ") ?? [];
    for (const element of drawing.querySelectorAll("[data-part]")) {
      element.classList.toggle("lit", element.dataset.part.split(" ").some((word) => pointed.includes(word)));
    }
  };
  drawing.onpointerover = (event) => light(event.target);
  drawing.onpointerleave = (event) => event.pointerType === "touch" || light(null);
  drawing.onkeyup = (event) => light(event.target); // Tab has moved the focus
  if (!report) return;

  for (const element of drawing.querySelectorAll("[data-pick]")) {
    element.setAttribute("role", "button");
    if (!element.hasAttribute("tabindex")) element.setAttribute("tabindex", 0);
  }
  const pick = (event) => {
    const picked = event.target.closest("[data-pick]");
    if (!picked) return;
    event.preventDefault();
    report(picked.dataset.pick);
  };
  drawing.onclick = pick;
  drawing.onkeydown = (event) => {
    if (event.key === "Enter" || event.key === " ") pick(event);
  };
}
