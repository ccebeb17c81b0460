// Plays, pauses and scrubs a film, and reports to the page. It comes after film_painter.js, which draws.
if (!customElements.get("graph-film")) {
  const MILLISECONDS_A_FRAME = 320;

  // The element is the last child of a film's markup, and works the parts before it.
  class GraphFilm extends HTMLElement {
    static replaced = null; // the film that left the page a moment ago

    connectedCallback() {
      const root = this.parentElement;
      this.film = JSON.parse(this.dataset.film);
      this.find = (name) => root.querySelector(name);
      this.last = this.film.frames.length - 1;
      this.painter = new FilmPainter(this.film, this.find(".stage"));
      this.reporter = this.appendChild(document.createElement("span"));
      Object.assign(this, { time: this.film.start, rewind: this.film.rewind, reported: [], pointedAt: null });

      this.find(".play").onclick = () => (this.playing ? this.pause() : this.play());
      this.find(".track input").oninput = (event) => this.seek(+event.target.value);
      this.find(".track input").onchange = () => this.reportSoon();
      this.find(".show-marks")?.addEventListener("change", () => this.draw());
      this.find(".nodes").onpointermove = (event) => this.pointAt(event);
      this.find(".nodes").onpointerleave = () => this.pointAt(null);
      this.find(".nodes").onclick = (event) => {
        this.pointAt(event);
        if (this.pointedAt !== null) this.pick("node", this.painter.nodes[this.pointedAt]);
      };
      for (const button of root.querySelectorAll("[data-film-pick]")) {
        button.onclick = () => this.pick(...button.dataset.filmPick.split("="));
      }
      root.addEventListener("focusin", (event) => {
        this.focused = [".play", ".track input"].find((name) => event.target.matches(name));
      });
      this.sizer = new ResizeObserver(() => this.refit());
      this.sizer.observe(this.find(".stage"));
      this.painter.resize();
      this.takeOver(GraphFilm.replaced);
      this.draw();
    }

    disconnectedCallback() {
      cancelAnimationFrame(this.request);
      clearTimeout(this.timer);
      this.sizer.disconnect();
      GraphFilm.replaced = this;
      setTimeout(() => (GraphFilm.replaced = null));
    }

    // The page draws a film again after each report. The new one goes on from where the old one was, playing
    // or paused, unless the page's own scrubber has been moved.
    takeOver(old) {
      if (old?.film.id !== this.film.id) return;
      const marks = this.find(".show-marks");
      if (marks) marks.checked = old.find(".show-marks").checked;
      const echo = old.reported.indexOf(this.film.start);
      if (echo < 0 && old.film.start !== this.film.start) return;
      Object.assign(this, { time: Math.min(old.time, this.last), reported: old.reported.slice(echo + 1) });
      this.rewind &&= old.rewind;
      if (old.playing) this.play();
      else if (old.timer) this.reportSoon();
      if (old.focused && document.activeElement === document.body) this.find(old.focused).focus({ preventScroll: true });
    }

    play() {
      if (this.rewind || this.time >= this.last) this.time = 0;
      [this.playing, this.rewind] = [true, false];
      let before;
      const advance = (now) => {
        this.time = Math.min(this.time + Math.min((now - (before ?? now)) / MILLISECONDS_A_FRAME, 1), this.last);
        before = now;
        if (this.time === this.last) return this.pause();
        this.draw();
        this.request = requestAnimationFrame(advance);
      };
      this.request = requestAnimationFrame(advance);
      this.draw();
    }

    pause() {
      this.seek(Math.round(this.time));
      this.reportSoon(0);
    }

    seek(frame) {
      cancelAnimationFrame(this.request);
      clearTimeout(this.timer);
      Object.assign(this, { time: frame, playing: false, rewind: false, timer: null });
      this.draw();
    }

    // Waits a little, so that a run of arrow keys is one report.
    reportSoon(milliseconds = 250) {
      this.timer = setTimeout(() => {
        this.timer = null;
        if (!this.playing && this.time !== (this.reported.at(-1) ?? this.film.start)) this.pick("at");
      }, milliseconds);
    }

    // Every report carries the iteration, so the page always speaks of the frame that is shown.
    pick(name, value = "") {
      const rewind = this.rewind;
      this.seek(Math.round(this.time));
      this.rewind = rewind;
      this.reported.push(this.time);
      this.reporter.dataset.pick = `${name}=${this.film.frames[this.time].iteration} ${value}`;
      this.reporter.click(); // which the drawing reports to the page
    }

    pointAt(event) {
      const tip = this.find(".tip");
      this.pointedAt = event && this.painter.nearest(event.offsetX, event.offsetY, this.time);
      tip.hidden = this.pointedAt === null;
      this.find(".nodes").style.cursor = tip.hidden ? "" : "pointer";
      this.draw();
      if (tip.hidden) return;
      tip.style.left = `${Math.min(event.offsetX + 14, this.find(".stage").clientWidth - 170)}px`;
      tip.style.top = `${event.offsetY + 14}px`;
    }

    refit() {
      this.painter.resize();
      this.draw();
    }

    draw() {
      const frame = Math.round(this.time);
      this.painter.paint(this.time, this.find(".show-marks")?.checked, this.pointedAt);
      const write = (element, text) => element.textContent === text || (element.textContent = text);
      for (const element of this.parentElement.querySelectorAll("[data-text]")) {
        write(element, this.film.frames[frame][element.dataset.text]);
      }
      if (this.pointedAt !== null) write(this.find(".tip"), this.painter.describe(this.pointedAt, frame));
      write(this.find(".play"), this.playing ? "❚❚ Pause" : "▶ Play");
      this.find(".head").style.left = `${(100 * this.time) / Math.max(this.last, 1)}%`;
      this.find(".track input").value = frame;
      this.find(".track input").ariaValueText = `Iteration ${this.film.frames[frame].iteration}`;
    }
  }
  customElements.define("graph-film", GraphFilm);
}
