// Hands files to the browser's downloads.
import { themed } from "./colours";

export function saveFile(name: string, content: Blob): void {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Draws a copy of the element, with the page's styles, through an SVG image. */
export async function saveImage(name: string, element: HTMLElement): Promise<void> {
  element.classList.add("pictured");
  const { offsetWidth: width, offsetHeight: height } = element;
  const copy = element.cloneNode(true) as HTMLElement;
  element.classList.remove("pictured");
  const originals = element.querySelectorAll("canvas");
  copy.querySelectorAll("canvas").forEach((canvas, index) => {
    const picture = Object.assign(document.createElement("img"), { src: originals[index].toDataURL() });
    picture.style.cssText = canvas.style.cssText;
    canvas.replaceWith(picture);
  });
  copy.style.cssText = `width:${width}px;color:${themed("ink")};font:${getComputedStyle(element).font}`;
  copy.prepend(document.querySelector("style")!.cloneNode(true));
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" data-theme="${document.documentElement.dataset.theme}" width="${width}" height="${height}">` +
    `<foreignObject width="100%" height="100%">${new XMLSerializer().serializeToString(copy)}</foreignObject></svg>`;
  const image = Object.assign(new Image(), { src: `data:image/svg+xml;charset=utf-8,${encodeURIComponent(svg)}` });
  await image.decode();
  const canvas = Object.assign(document.createElement("canvas"), { width: width * devicePixelRatio, height: height * devicePixelRatio });
  canvas.getContext("2d")!.drawImage(image, 0, 0, canvas.width, canvas.height);
  const png = await new Promise<Blob | null>((resolve) => canvas.toBlob(resolve));
  if (!png) throw new Error("The view is too large for an image.");
  saveFile(`${name}.png`, png);
}
