// Hands files to the browser to save.

// Several runs of the page may send the same file.
const saved = (globalThis.trepanSavedFiles ??= new Set());

export default function ({ data }) {
  for (const { token, name, mime, base64 } of data.filter((file) => !saved.has(file.token))) {
    saved.add(token);
    const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
    const href = URL.createObjectURL(new Blob([bytes], { type: mime }));
    Object.assign(document.createElement("a"), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }
}
