import { defineSemanticTokens } from '@chakra-ui/react';

const pair = (light: string, dark: string) => ({ value: { _light: light, _dark: dark } });

/** Keeps a brand's hue but sets the lightness, so that any accent stays readable. */
const accent = (lightness: string, chroma = 'c') => `oklch(from var(--accent, #2f5fd0) ${lightness} ${chroma} h)`;

export const colors = defineSemanticTokens.colors({
  bg: {
    DEFAULT: pair('#f6f7f9', '#0f1216'),
    panel: pair('#ffffff', '#171b21'),
    subtle: pair('#f9fafb', '#1b2027'),
    muted: pair('#eef0f3', '#232932'),
    emphasized: pair('#e3e6eb', '#2d343f'),
  },
  fg: {
    DEFAULT: pair('#1a1f29', '#e4e8ee'),
    muted: pair('#586274', '#9ba5b4'),
    subtle: pair('#636d7d', '#8b95a4'),
    error: pair('{colors.red.700}', '{colors.red.300}'),
  },
  border: {
    DEFAULT: pair('#dfe3e8', '#2b323c'),
    muted: pair('#ebedf1', '#232932'),
    emphasized: pair('#c6ccd5', '#414a57'),
  },
  gray: {
    fg: pair('#333b49', '#cfd5de'),
    subtle: pair('#eef0f3', '#232932'),
    muted: pair('#e3e6eb', '#2d343f'),
    border: pair('#d5dae1', '#363e4a'),
    focusRing: { value: '{colors.accent.focusRing}' },
  },
  accent: {
    solid: pair(accent('min(l, 0.52)'), accent('0.54')),
    contrast: pair('white', 'white'),
    fg: pair(accent('min(l, 0.47)'), accent('0.8', 'min(c, 0.1)')),
    subtle: pair(accent('0.955', 'min(c, 0.02)'), accent('0.28', 'min(c, 0.045)')),
    muted: pair(accent('0.91', 'min(c, 0.04)'), accent('0.34', 'min(c, 0.06)')),
    emphasized: pair(accent('0.85', 'min(c, 0.07)'), accent('0.42', 'min(c, 0.09)')),
    border: pair(accent('0.8', 'min(c, 0.09)'), accent('0.46', 'min(c, 0.1)')),
    focusRing: pair(accent('0.58'), accent('0.7', 'min(c, 0.13)')),
  },
});
