// The keyboard. Each table maps a key to what it does.

import { parentOf } from "./outline.js";

function nodeKeys(view, path) {
  if (view.scene.gaps.ladder) return { ...treeKeys(view, path), ...ladderKeys(view, path) };
  return treeKeys(view, path);
}

const ladderKeys = (view, path) => ({
  ArrowDown: () => view.focus(path.replace(/y$/, "") + "n"),
  ArrowLeft: () => view.focus(path.replace(/y$/, "")),
  ArrowRight: () => view.focus(path + "y"),
});

function treeKeys(view, path) {
  const level = [...view.places.keys()].filter((other) => other.length === path.length);
  return {
    ArrowUp: () => view.focus(parentOf(path)),
    ArrowDown: () => view.focus(path + "y"),
    ArrowLeft: () => view.focus(level[level.indexOf(path) - 1]),
    ArrowRight: () => view.focus(level[level.indexOf(path) + 1]),
    Home: () => view.focus(""),
    Enter: () => view.select(path),
    " ": () => view.toggleFold(path),
  };
}

const viewKeys = (view) => ({
  "+": () => view.zoom(1),
  "=": () => view.zoom(1),
  "-": () => view.zoom(-1),
  0: () => view.fit(),
  Escape: () => view.select(null),
});

const playerKeys = (player) => ({
  ArrowLeft: () => player.step(-1),
  ArrowRight: () => player.step(1),
  PageUp: () => player.step(-1),
  PageDown: () => player.step(1),
  Home: () => player.seek(0),
  End: () => player.seek(player.last),
});

function press(event, keys) {
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || !keys[event.key]) return;
  event.preventDefault();
  keys[event.key]();
}

export function pressInView(event, view) {
  const { path } = event.target.dataset;
  press(event, {
    ...viewKeys(view),
    ...(view.player && playerKeys(view.player)),
    ...(path !== undefined && nodeKeys(view, path)),
  });
}
