import type { Definition } from './useBrands';

export const LOGO_TYPES = ['image/svg+xml', 'image/png', 'image/jpeg'];
export const MAX_LOGO_KB = 100;
/** Twice the height at which a mail shows it. */
const MAIL_HEIGHT = 56;
const MAX_MAIL_WIDTH = 400;

function asDataUrl(file: File) {
  return new Promise<string>((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(new Error('The file could not be read.'));
    reader.readAsDataURL(file);
  });
}

/** Mail programs show no SVG, and every mail carries its logo, so mail gets a small PNG of it. */
export async function readLogo(file: File): Promise<Pick<Definition, 'logo' | 'mail_logo'>> {
  if (!LOGO_TYPES.includes(file.type)) throw new Error('A logo must be an SVG, PNG or JPEG image.');
  if (file.size > MAX_LOGO_KB * 1000) throw new Error(`A logo can be at most ${MAX_LOGO_KB} kB.`);
  const image = new Image();
  image.src = await asDataUrl(file);
  await image.decode().catch(() => {
    throw new Error('The browser cannot show this file as an image.');
  });
  const ratio = image.naturalWidth / image.naturalHeight || 1;
  const canvas = document.createElement('canvas');
  canvas.width = Math.min(Math.ceil(MAIL_HEIGHT * ratio), MAX_MAIL_WIDTH);
  canvas.height = MAIL_HEIGHT;
  const height = canvas.width / ratio;
  canvas.getContext('2d')?.drawImage(image, 0, (MAIL_HEIGHT - height) / 2, canvas.width, height);
  return { logo: image.src, mail_logo: canvas.toDataURL('image/png') };
}
