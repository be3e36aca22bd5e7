// Steps through slides that markup.py has made.

const BOOKMARK = "trepan-slide";
const shows = new WeakMap();

const element = (tag, properties, ...children) => {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
};
const button = (text, onclick, name = text) => element("button", { onclick, ariaLabel: name, title: name }, text);

class SlideShow {
  #closing = new AbortController();
  #page = element("section", { ariaLive: "polite", onclick: (event) => this.#click(event) });
  #counter = element("span");

  constructor(host, { decks, id }, leave) {
    Object.assign(this, { decks, id });
    this.tabs = decks.map(({ name }, deck) => button(name, () => this.#show(deck, 0)));
    const controls = element(
      "nav",
      { ariaLabel: "Slides" },
      ...this.tabs,
      button("‹", () => this.#step(-1), "Previous slide"),
      this.#counter,
      button("›", () => this.#step(1), "Next slide"),
      button("Full screen", () => this.#toggleFullScreen()),
      button("Leave", leave),
    );
    this.root = element("div", { className: "slide-show" }, element("div", {}, this.#page, controls));
    Object.assign(this.root, { role: "dialog", ariaModal: true, ariaLabel: "Presentation", tabIndex: -1 });
    this.root.dataset.role = "slide-show";
    host.append(this.root);
    this.root.focus();

    // A presenter's remote sends Page Up and Page Down.
    const [back, on] = [() => this.#step(-1), () => this.#step(1)];
    const [Home, End] = [() => this.#step(-Infinity), () => this.#step(Infinity)];
    const keys = { ArrowLeft: back, ArrowUp: back, PageUp: back, ArrowRight: on, ArrowDown: on, PageDown: on };
    Object.assign(keys, { " ": on, Home, End, Escape: leave });
    document.addEventListener("keydown", (event) => this.#press(event, keys), { signal: this.#closing.signal });

    const bookmark = JSON.parse(sessionStorage.getItem(BOOKMARK));
    if (bookmark?.id === id) this.#show(bookmark.deck, bookmark.step);
    else this.#show(0, 0);
  }

  get #slides() {
    return this.decks[this.deck].slides;
  }

  #show(deck, step) {
    this.deck = deck;
    this.step = Math.min(Math.max(step, 0), this.#slides.length - 1);
    this.#page.innerHTML = this.#slides[this.step].html; // escaped where it was made
    this.#counter.textContent = `${this.step + 1} of ${this.#slides.length}`;
    this.tabs.forEach((tab, place) => (tab.ariaPressed = place === deck));
    Object.assign(this.root.dataset, { step: this.step, steps: this.#slides.length });
    sessionStorage.setItem(BOOKMARK, JSON.stringify({ id: this.id, deck, step: this.step }));
  }

  #step(by) {
    this.#show(this.deck, this.step + by);
  }

  #press(event, keys) {
    if (event.ctrlKey || event.metaKey || event.altKey || !keys[event.key]) return;
    event.preventDefault();
    keys[event.key]();
  }

  /** A click on a node goes to the slide about it, if there is one. */
  #click({ target }) {
    const { path, small } = target.closest("[data-path], [data-small]")?.dataset ?? {};
    const step = this.#slides.findIndex(({ subject }) => subject === (path ?? small));
    if (step >= 0) this.#show(this.deck, step);
  }

  #toggleFullScreen() {
    if (document.fullscreenElement) document.exitFullscreen();
    else this.root.requestFullscreen?.();
  }

  close() {
    sessionStorage.removeItem(BOOKMARK);
    this.#closing.abort();
    this.root.remove();
  }
}

export default function ({ parentElement, data, setTriggerValue }) {
  if (!shows.has(parentElement))
    shows.set(parentElement, new SlideShow(parentElement, data, () => setTriggerValue("leave", true)));
  return () => {
    shows.get(parentElement)?.close();
    shows.delete(parentElement);
  };
}
