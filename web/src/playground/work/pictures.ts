// What a photograph needs before a program can take it. The engine itself never converts data.
import { freshName, ownFiles, saveFile } from "./files";

/** Pixels a side. A report shows no more, and each step is run on all of them. */
const LONGEST_SIDE = 800;

/** One of the visitor's files, if it is a picture that the browser reads. */
export async function bitmapOf(name: string): Promise<ImageBitmap | null> {
  const file = ownFiles.value[name];
  return file instanceof Blob ? createImageBitmap(file).catch(() => null) : null;
}

async function pixelsOf(name: string): Promise<ImageData | null> {
  const bitmap = await bitmapOf(name);
  if (!bitmap) return null;
  const scale = Math.min(1, LONGEST_SIDE / Math.max(bitmap.width, bitmap.height));
  const [width, height] = [Math.ceil(bitmap.width * scale), Math.ceil(bitmap.height * scale)];
  const canvas = new OffscreenCanvas(width, height).getContext("2d");
  canvas?.drawImage(bitmap, 0, 0, width, height);
  return canvas?.getImageData(0, 0, width, height) ?? null;
}

export interface Picture {
  name: string;
  width: number;
  height: number;
}

/** Saves a grey copy of one of the visitor's files. `null` if the file is no colour picture. */
export async function saveInGrey(name: string): Promise<Picture | null> {
  const pixels = await pixelsOf(name);
  if (!pixels) return null;
  const { width, height, data } = pixels;
  const grey = new Uint8ClampedArray(width * height);
  let hasColour = false;
  for (let pixel = 0; pixel < grey.length; pixel++) {
    const [red, green, blue] = [data[4 * pixel] ?? 0, data[4 * pixel + 1] ?? 0, data[4 * pixel + 2] ?? 0];
    hasColour ||= red !== green || green !== blue;
    grey[pixel] = 0.299 * red + 0.587 * green + 0.114 * blue;
  }
  if (!hasColour) return null;
  const copy = freshName(name.replace(/\.\w+$/, "_grey.pgm"));
  saveFile(copy, new Blob([`P5 ${width} ${height} 255\n`, grey]));
  return { name: copy, width, height };
}
