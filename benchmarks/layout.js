// Returns a sentence for each text on the page that is cut off, or that lies on another text.
() => {
  const SLACK = 1.5; // pixels
  const LONG_NAME = 30; // characters; a longer text may end in "…"
  const NOT_TEXT = "script, style, title, option, .katex-mathml, .hoverlayer, [data-testid=stIconMaterial]";
  const parentOf = (node) => node.parentElement ?? node.getRootNode().host;
  const ancestors = (element) => (element ? [element, ...ancestors(parentOf(element))] : []);
  const rectangle = (left, top, right, bottom) => [[left, top], [right, top], [right, bottom], [left, bottom]];
  const onScreen = (corners, matrix) =>
    corners.map(([x, y]) => new DOMPoint(x, y).matrixTransform(matrix)).map(({ x, y }) => [x, y]);
  const span = (corners, [dx, dy]) => {
    const along = corners.map(([x, y]) => x * dx + y * dy);
    return [Math.min(...along), Math.max(...along)];
  };
  // A line's box is taller than its letters.
  const letters = ({ x, y, width, height }) => rectangle(x, y + 0.27 * height, x + width, y + 0.78 * height);

  function* textNodes(root) {
    for (const node of root.childNodes) {
      if (node.nodeType === Node.TEXT_NODE && /[^\s\u200b\u2060]/.test(node.data)) yield node;
      if (node.nodeType !== Node.ELEMENT_NODE || node.matches(NOT_TEXT)) continue;
      yield* textNodes(node.shadowRoot ?? node);
    }
  }

  function lines(node) {
    const element = parentOf(node);
    if (element instanceof SVGTextContentElement) {
      return [onScreen(letters(element.getBBox()), element.getScreenCTM())]; // it may be turned
    }
    const range = new Range();
    range.setStart(node, node.data.search(/\S/));
    range.setEnd(node, node.data.trimEnd().length);
    return [...range.getClientRects()].filter((line) => line.width > 1).map(letters);
  }

  function isShown(element) {
    const isTiny = (box) => box.clientWidth <= 1 && getComputedStyle(box).overflowX !== "visible";
    return (
      element.checkVisibility({ opacityProperty: true, visibilityProperty: true }) &&
      !element.closest("[inert], canvas, clipPath, defs") &&
      !(element.closest("[data-testid=stSidebar]")?.getBoundingClientRect().right < 20) && // folded away
      !ancestors(element).some((box) => box instanceof HTMLElement && box !== document.body && isTiny(box))
    );
  }

  function clipPathOf(box) {
    const id = box.getAttribute("clip-path")?.match(/#([^)"']+)/)?.[1];
    const shape = id && box.getRootNode().getElementById(id)?.querySelector("rect");
    if (!shape) return null;
    const [x, y, width, height] = ["x", "y", "width", "height"].map((name) => shape[name].baseVal.value);
    return onScreen(rectangle(x, y, x + width, y + height), box.getScreenCTM());
  }

  function isCutOff({ element, corners, words }) {
    for (const [axis, overflow] of [[[1, 0], "overflowX"], [[0, 1], "overflowY"]]) {
      const [start, end] = span(corners, axis);
      for (const box of ancestors(element)) {
        const style = getComputedStyle(box);
        const { left, top, right, bottom } = box.getBoundingClientRect();
        const scrolls = ["auto", "scroll"].includes(style[overflow]);
        // A table or an equation may scroll sideways. The page may not.
        const isPage = box.matches("[data-testid=stMain], [data-testid=stSidebarContent]");
        if (scrolls && !(isPage && overflow === "overflowX")) break;
        if (style.textOverflow === "ellipsis" && words.length > LONG_NAME) break;
        const clips = style[overflow] !== "visible" && (style.display !== "inline" || box.tagName === "svg");
        const visible = clipPathOf(box) ?? (clips && rectangle(left, top, right, bottom));
        if (!visible) continue;
        const [from, to] = span(visible, axis);
        if (start < from - SLACK || end > to + SLACK) return true;
      }
    }
    return false;
  }

  // What scrolls on its own, ends in "…" or floats over the page is compared only with itself.
  function isLayer(box) {
    const style = getComputedStyle(box);
    const overflows = box.scrollHeight > box.clientHeight + 1 || box.scrollWidth > box.clientWidth + 1;
    return (
      box.matches("header, [data-testid=stMain], [data-testid=stSidebar], [role=dialog]") ||
      (overflows && (/auto|scroll/.test(style.overflow) || style.textOverflow === "ellipsis"))
    );
  }

  // Two convex shapes overlap unless a side of one of them separates them.
  function overlap(one, other) {
    const sides = [one, other].flatMap(([a, b, c]) => [[b[0] - a[0], b[1] - a[1]], [c[0] - b[0], c[1] - b[1]]]);
    return sides.every(([dx, dy]) => {
      const direction = [dx / Math.hypot(dx, dy), dy / Math.hypot(dx, dy)];
      const [[a, b], [c, d]] = [span(one, direction), span(other, direction)];
      return Math.min(b, d) - Math.max(a, c) > SLACK;
    });
  }

  const texts = [...textNodes(document.body)]
    .filter((node) => isShown(parentOf(node)))
    .flatMap((node) => {
      const element = parentOf(node);
      const above = ancestors(element);
      const key = above.flatMap((box) => [...box.classList]).find((name) => name.startsWith("st-key-"));
      const facts = {
        element,
        words: node.data.trim(),
        where: key ? ` in ${key.slice("st-key-".length)}` : "",
        whole: element.closest("text, .katex") ?? node, // the parts of one label or equation may touch
        layer: above.find(isLayer),
      };
      return lines(node).map((corners) => ({ ...facts, corners, top: span(corners, [0, 1]) }));
    })
    .sort((one, other) => one.top[0] - other.top[0]);

  const quoted = (text) => `“${text.words.slice(0, 50)}”`;
  const faults = texts.filter(isCutOff).map((text) => `${quoted(text)} is cut off${text.where}`);
  texts.forEach((one, k) => {
    for (const other of texts.slice(k + 1)) {
      if (other.top[0] > one.top[1]) break;
      const isHalo = one.words === other.words && String(one.corners) === String(other.corners);
      if (one.layer !== other.layer || one.whole === other.whole || isHalo) continue;
      if (overlap(one.corners, other.corners)) faults.push(`${quoted(one)} overlaps ${quoted(other)}${one.where}`);
    }
  });
  return [...new Set(faults)];
}
