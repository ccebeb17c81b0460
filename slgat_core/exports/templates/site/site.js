// Shows the states that `slgat publish` computed. A control or a click only names the state to show next.
// It comes after figures/drawing.js, which has watchDrawing.
const { openings: OPENINGS, plotly: PLOTLY } = document.currentScript.dataset;
const PHONE = matchMedia("(max-width: 640px)");
// In the app, more can be clicked than the site has states for.
const NOT_OFFERED = `
  .choice:has(.not-offered), nav .not-offered { display: none; }
  .drawing .not-offered, .drawing canvas { cursor: default !important; }
  [data-film-pick] { pointer-events: none; border-color: transparent !important; }`;

const loading = new Map();

// Runs a script once. A file of states gives them to slgatReceive, and they are the result.
function load(path) {
  if (!loading.has(path)) {
    const script = Object.assign(document.createElement("script"), { src: path });
    const loaded = new Promise((resolve, reject) => {
      script.onload = () => resolve(script.received);
      script.onerror = () => {
        loading.delete(path); // so that the next try asks again
        reject(new Error(`${path.split("?")[0]} could not be loaded. Is the whole folder here, and unzipped?`));
      };
    });
    loading.set(path, loaded);
    document.head.append(script);
  }
  return loading.get(path);
}

function slgatReceive(base64) {
  const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  const text = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  document.currentScript.received = new Response(text).json();
}

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

// One view of a figure. The views of a figure share the controls that have the same name.
class Panel {
  constructor(element, opening, siblings) {
    Object.assign(this, opening, { element, siblings, state: opening.first, fields: new Map(), waiting: new Map() });
    this.find = (name) => element.querySelector(name);
    this.plot = make("div", { className: "plot" });
    this.drawing = make("div", { className: "drawing" });
    const host = make("div"); // as in the app, a drawing's style is kept apart from the page's
    host.attachShadow({ mode: "open" }).append(make("style", {}, DRAWING_STYLE + NOT_OFFERED), this.drawing);
    this.find(".picture").append(this.plot, host);
    this.show();
    // Plotly is large, and slow to draw, so a chart waits until it is nearly in sight.
    const watcher = new IntersectionObserver(([seen]) => seen.isIntersecting && this.wake(), { rootMargin: "800px" });
    watcher.observe(element);
  }

  wake() {
    if (this.isAwake) return;
    this.isAwake = true;
    this.show();
  }

  // Gives a control a value, or for the name "pick", clicks the drawing. Choices that are made while a file
  // loads wait their turn, so that each starts from the state that the one before it led to.
  async choose(name, value, leads = true) {
    this.waiting.set(name, value);
    if (this.element.ariaBusy === "true") return;
    this.element.ariaBusy = true;
    try {
      for (const [name, value] of this.waiting) {
        this.waiting.delete(name);
        const place = name === "pick" ? this.state.picks[value] : this.placeOf(name, value);
        if (place === undefined) continue;
        this.state = place === 0 ? this.first : (await load(this.files[this.fileOf[place]]))[place];
      }
      this.show();
      for (const other of leads ? this.siblings.filter((other) => other !== this) : []) {
        for (const { name, value } of this.state.controls) other.choose(name, value, false);
      }
    } catch (error) {
      this.waiting.clear();
      this.complain(error);
    }
    this.element.ariaBusy = false;
  }

  placeOf(name, value) {
    const control = this.state.controls.find((one) => one.name === name);
    return control?.options.find(([offered]) => offered === value)?.[2];
  }

  show() {
    const view = (PHONE.matches && this.state.narrow) || this.state.wide;
    this.showControls();
    this.replace(this.find(".caption"), view.caption);
    this.replace(this.find(".asks"), this.state.question);
    this.showDrawing(view.drawing ?? "");
    this.plot.hidden = !view.plot;
    if (view.plot) this.showPlot(view.plot).catch((error) => this.complain(error));
  }

  // Gives whether the markup is new. What is the same keeps its state, such as a reader's answer.
  replace(element, markup) {
    if (element.shown === markup) return false;
    element.innerHTML = element.shown = markup;
    return true;
  }

  showDrawing(markup) {
    const nameOf = (element) => element?.dataset.role ?? element?.dataset.pick;
    const focused = nameOf(this.drawing.getRootNode().activeElement);
    if (!this.replace(this.drawing, markup)) return;
    for (const element of this.drawing.querySelectorAll("[data-pick]")) {
      if (element.dataset.pick in this.state.picks) continue;
      delete element.dataset.pick;
      element.classList.add("not-offered");
    }
    watchDrawing(this.drawing, (pick) => pick in this.state.picks && this.choose("pick", pick));
    // A person who uses the keyboard goes on from where they were.
    const again = [...this.drawing.querySelectorAll("[data-pick]")].find((one) => nameOf(one) === focused);
    again?.focus({ preventScroll: true });
  }

  async showPlot(text) {
    const { data, layout } = JSON.parse(text);
    this.plot.style.height = `${layout.height}px`;
    this.plot.wanted = text;
    if (!this.isAwake) return;
    await Promise.all([load(PLOTLY), document.fonts.ready]);
    if (this.plot.wanted !== text) return;
    // A finger on a chart scrolls the page.
    await Plotly.react(this.plot, data, { ...layout, dragmode: false }, { displayModeBar: false, responsive: true });
  }

  // A control stays the same element from state to state, so that a slider can be dragged.
  showControls() {
    const earlier = this.siblings.slice(0, this.siblings.includes(this) ? this.siblings.indexOf(this) : undefined);
    const taken = earlier.flatMap((other) => other.state.controls.map((control) => control.name));
    for (const field of this.fields.values()) field.hidden = true;
    for (const control of this.state.controls) {
      if (control.style === "in the drawing" || control.options.length < 2 || taken.includes(control.name)) continue;
      if (!this.fields.has(control.name)) this.fields.set(control.name, this.addField(control));
      const field = this.fields.get(control.name);
      const [name, input, output] = field.children;
      const chosen = control.options.findIndex(([value]) => value === control.value);
      Object.assign(field, { hidden: false, options: control.options });
      name.textContent = input.ariaLabel = control.label;
      if (control.style === "slider") {
        Object.assign(input, { max: control.options.length - 1, value: chosen });
        output.textContent = input.ariaValueText = control.options[chosen][1];
      } else {
        input.replaceChildren(...control.options.map(([value, title]) => new Option(title, value)));
        input.selectedIndex = chosen;
      }
    }
  }

  addField({ name, style }) {
    const input = style === "slider" ? make("input", { type: "range", name, min: 0 }) : make("select", { name });
    const field = make("label", { className: style }, make("span"), input, make("output"));
    input.oninput = () => this.choose(name, field.options[style === "slider" ? +input.value : input.selectedIndex][0]);
    return this.find(".controls").appendChild(field);
  }

  complain(error) {
    this.showControls();
    this.replace(this.find(".caption"), make("p", { className: "warning" }, error.message).outerHTML);
  }
}

load(OPENINGS).then(
  (openings) => {
    const panels = [];
    for (const figure of document.querySelectorAll("main > figure")) {
      const siblings = [];
      for (const element of figure.querySelectorAll(".panel")) {
        siblings.push(new Panel(element, openings[panels.length], siblings));
        panels.push(siblings.at(-1));
      }
    }
    PHONE.onchange = () => panels.forEach((panel) => panel.show());
    // The figures have only now taken their room.
    document.getElementById(decodeURIComponent(location.hash.slice(1)))?.scrollIntoView({ behavior: "instant" });
    document.body.classList.add("ready");
  },
  (error) => document.querySelector("main").prepend(make("p", { className: "warning" }, error.message)),
);
