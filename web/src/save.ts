// Files that the page makes, with users' names kept as text in each format.

export function download(url: string, name: string): void {
  Object.assign(document.createElement("a"), { href: url, download: name }).click();
}

export function save(content: Blob | string, stem: string, extension: string): void {
  const url = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  const safe = stem.replace(/[^\p{L}\p{N}_-]+/gu, "_").replace(/^[_-]+|_+$/g, "");
  download(url, `${safe.slice(0, 100) || "kincc"}.${extension}`);
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}

export type Cell = string | number | null;

function field(cell: Cell): string {
  if (typeof cell !== "string") return String(cell ?? "NA");
  // A spreadsheet would run these as formulas.
  const text = /^\s*[=+\-@]/.test(cell) ? `'${cell}` : cell;
  return /["\t\r\n]/.test(text) ? `"${text.replace(/"/g, '""')}"` : text;
}

export function table(rows: Cell[][]): string {
  return rows.map((row) => `${row.map(field).join("\t")}\n`).join("");
}

/** Escapes text for an element or an attribute, and replaces what XML cannot hold. */
export function xml(text: string): string {
  return text
    .replace(/[^\t\n\r -\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu, "\ufffd")
    .replace(/[&<>"'\t\n\r]/g, (letter) => `&#${letter.charCodeAt(0)};`);
}

export const markup = (svg: SVGSVGElement | null): string =>
  svg ? new XMLSerializer().serializeToString(svg) : "";

export async function toPng(svg: string, scale: number): Promise<Blob> {
  const image = new Image();
  image.src = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
  await image.decode();
  const canvas = new OffscreenCanvas(image.width * scale, image.height * scale);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  return canvas.convertToBlob();
}
