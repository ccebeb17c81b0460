// Draws the films that film.py writes. Every number comes from Python.
// The block keeps its names private, and lets one page include this script more than once.
if (!globalThis.FilmPainter) {
  const [WRONG, FIXED, BROKEN] = [1, 2, 3];
  const SHADES = 12; // nodes of one class and shade are filled together, which is much faster
  const GUESS = [196, 201, 211]; // the grey of a node with no confidence

  const decoded = ([width, text]) =>
    new { 1: Uint8Array, 2: Uint16Array, 4: Uint32Array }[width](
      Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0)).buffer,
    );
  const between = (from, to, share) => from + (to - from) * share;
  const shade = (colour, strength) => {
    const mixed = (k) => between(GUESS[k], parseInt(colour.substr(1 + 2 * k, 2), 16), Math.min(2.2 * strength, 1));
    return `rgb(${mixed(0)} ${mixed(1)} ${mixed(2)})`;
  };
  const circle = (path, x, y, radius) => {
    path.moveTo(x + radius, y);
    path.arc(x, y, radius, 0, 2 * Math.PI);
  };
  const line = (path, [x0, y0], [x1, y1]) => {
    path.moveTo(x0, y0);
    path.lineTo(x1, y1);
  };

  // Draws one moment of a film on its two canvases. `time` counts frames, and may lie between two.
  globalThis.FilmPainter = class {
    constructor(film, stage) {
      this.film = film;
      this.stage = stage;
      for (const name of ["nodes", "positions", "classes", "strengths", "marks", "truth", "labelled", "edges"]) {
        this[name] = decoded(film[name]);
      }
      this.count = this.nodes.length;
      this.moves = this.positions.length > 2 * this.count;
    }

    // An array with one row holds for every frame.
    value(array, frame, k, width = 1) {
      return array[(frame * this.count * width + k) % array.length];
    }

    point(k, time) {
      const at = (frame, axis) => this.value(this.positions, frame, 2 * k + axis, 2);
      const along = (axis) => between(at(Math.floor(time), axis), at(Math.ceil(time), axis), time % 1);
      return [this.left + this.scale * along(0), this.top + this.scale * along(1)];
    }

    resize() {
      const { clientWidth: width, clientHeight: height } = this.stage;
      const [across, down] = this.film.size;
      this.scale = Math.min(width / across, height / down);
      [this.left, this.top] = [(width - this.scale * across) / 2, (height - this.scale * down) / 2];
      this.radius = Math.min(Math.max(this.film.radius * this.scale, 1.5), 11);
      [this.back, this.front] = [...this.stage.querySelectorAll("canvas")].map((canvas) => {
        [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
        const pen = canvas.getContext("2d");
        pen.scale(devicePixelRatio, devicePixelRatio);
        return pen;
      });
      this.paintBackdrop();
    }

    paintBackdrop() {
      const { back: pen, edges, film } = this;
      pen.strokeStyle = `rgb(91 101 119 / ${Math.min(Math.max(5 / Math.sqrt(edges.length), 0.05), 0.5)})`;
      for (let k = 0; k < edges.length; k += 2) {
        pen.beginPath();
        line(pen, this.point(edges[k], 0), this.point(edges[k + 1], 0));
        pen.stroke();
      }
      const circles = film.circles.map(([label, x, y, radius]) => {
        return [label, this.left + this.scale * x, this.top + this.scale * y, this.scale * radius];
      });
      for (const [label, x, y, radius] of circles) {
        pen.beginPath();
        circle(pen, x, y, radius);
        [pen.fillStyle, pen.strokeStyle, pen.lineWidth] = ["rgb(255 255 255 / 0.55)", film.colours[label], 2];
        pen.fill();
        pen.stroke();
      }
      if (film.named) circles.forEach((one) => this.paintName(...one));
    }

    // A name stands on the side of its circle that faces out of the picture.
    paintName(label, x, y, radius) {
      const { back: pen, stage } = this;
      const [name, size] = [this.film.names[label], stage.clientWidth < 500 ? 12 : 15];
      Object.assign(pen, { textAlign: "center", textBaseline: "middle", lineJoin: "round", lineWidth: 4 });
      [pen.fillStyle, pen.strokeStyle] = [this.film.inks.ink, "white"];
      pen.font = `600 ${size}px ${getComputedStyle(stage).fontFamily}`;
      const width = Math.min(pen.measureText(name).width, Math.max(2.6 * radius, 7 * size));
      const across = Math.min(Math.max(x, width / 2), stage.clientWidth - width / 2);
      const down = y + (y > 0.52 * stage.clientHeight ? 1 : -1) * (radius + 0.75 * size);
      pen.strokeText(name, across, down, width);
      pen.fillText(name, across, down, width);
    }

    // A node that changes class shrinks to nothing in its old colour, and grows in its new one.
    look(k, time) {
      const frames = [Math.floor(time), Math.ceil(time)];
      const [before, after] = frames.map((frame) => this.value(this.classes, frame, k));
      const [was, willBe] = frames.map((frame) => this.value(this.strengths, frame, k) / 255);
      const signed = between(before === after ? was : -was, willBe, time % 1);
      const frame = time % 1 === 0 || signed < 0 ? frames[0] : before === after ? Math.round(time) : frames[1];
      return [this.value(this.classes, frame, k), Math.abs(signed), this.value(this.marks, frame, k)];
    }

    paint(time, showMarks, pointedAt) {
      const { front: pen, radius, film } = this;
      const paths = new Map(); // by layer, colour and line width; no width means a fill
      const path = (layer, colour, width = 0) => {
        const key = `${layer}|${colour}|${width}`;
        return paths.get(key) ?? paths.set(key, new Path2D()).get(key);
      };
      const thin = Math.max(radius / 3.5, 1);
      for (let k = 0; k < this.count; k++) {
        const [x, y] = this.point(k, time);
        const [label, exact, mark] = this.look(k, time);
        const strength = Math.round(exact * SHADES) / SHADES;
        const size = radius * between(0.4, 1, exact);
        const colour = ((this.shades ??= {})[`${label} ${strength}`] ??= shade(film.colours[label], strength));
        if (this.labelled[k]) {
          for (const part of [path(2, colour), path(3, film.inks.ink, thin)]) {
            part.rect(x - 0.8 * radius, y - 0.8 * radius, 1.6 * radius, 1.6 * radius);
          }
        } else if (this.truth[k] === film.names.length - 1) {
          const diamond = path(1, colour);
          diamond.moveTo(x, y - 1.2 * size);
          for (const [right, down] of [[1.2, 0], [0, 1.2], [-1.2, 0]]) diamond.lineTo(x + right * size, y + down * size);
          diamond.closePath();
        } else {
          circle(path(1, colour), x, y, size);
        }
        if (!showMarks) continue;
        if (mark === WRONG || mark === BROKEN) {
          // It lies under the node, whose colour says which mistake it is. A weak guess gets a faint one.
          const faded = mark === WRONG ? (["28", "90"][Math.round(exact * SHADES)] ?? "") : "";
          const [cross, arm] = [path(0, film.inks.wrong + faded, 1.2 * thin), 0.55 * size + 0.45 * radius];
          line(cross, [x - arm, y - arm], [x + arm, y + arm]);
          line(cross, [x + arm, y - arm], [x - arm, y + arm]);
        }
        if (mark === FIXED || mark === BROKEN) {
          circle(path(4, mark === FIXED ? film.inks.right : film.inks.wrong, 1.4 * thin), x, y, 1.15 * radius);
        }
      }
      for (const k of new Set([film.chosen, pointedAt])) {
        if (k === null) continue;
        const here = this.point(k, time);
        for (const other of this.neighbours(k)) line(path(this.moves ? 5 : 0, film.inks.ink + "b0", 1), here, this.point(other, time));
        circle(path(6, "white", 5), ...here, radius + 3);
        circle(path(7, film.inks.ink, 2.5), ...here, radius + 3);
      }
      if (this.moves && film.chosen !== null) {
        const trail = path(5, film.inks.ink, 2.5);
        for (let frame = 0; frame < time + 1; frame++) trail.lineTo(...this.point(film.chosen, Math.min(frame, time)));
      }

      pen.clearRect(0, 0, pen.canvas.width, pen.canvas.height);
      pen.lineJoin = "round";
      for (const key of [...paths.keys()].sort()) {
        const [, colour, width] = key.split("|");
        [pen.fillStyle, pen.strokeStyle, pen.lineWidth] = [colour, colour, +width];
        +width ? pen.stroke(paths.get(key)) : pen.fill(paths.get(key));
      }
    }

    neighbours(k) {
      if (k === this.film.chosen) return this.film.neighbours;
      return this.edges.filter((_, end) => this.edges[end ^ 1] === k); // an edge's two ends lie side by side
    }

    nearest(x, y, time) {
      let [found, least] = [null, this.radius + 8];
      for (let k = 0; k < this.count; k++) {
        const [across, down] = this.point(k, time);
        const distance = Math.hypot(across - x, down - y);
        if (distance < least) [found, least] = [k, distance];
      }
      return found;
    }

    describe(k, frame) {
      const { names, titles } = this.film;
      const [shown, truth] = [this.value(this.classes, frame, k), this.truth[k]];
      const title = `Node ${titles?.[k] ?? this.nodes[k]}`;
      if (this.labelled[k]) return `${title}\nlabelled ${names[shown]}`;
      const known = truth === names.length - 1 ? names[truth] : `true class: ${names[truth]}`;
      return [title, known, ...(this.moves ? [] : [`the model says: ${names[shown]}`])].join("\n");
    }
  };
}
