import { createSystem, defaultBaseConfig, defineConfig } from '@chakra-ui/react';
import * as chakra from '@chakra-ui/react/theme';
import { colors } from './colors';

// Only the recipes of components that the kit exports: the full theme would weigh on every first load.
const borrowed = defineConfig({
  preflight: true,
  cssVarsPrefix: chakra.cssVarsPrefix,
  cssVarsRoot: chakra.cssVarsRoot,
  globalCss: chakra.globalCss,
  theme: {
    breakpoints: chakra.breakpoints,
    keyframes: chakra.keyframes,
    tokens: chakra.tokens,
    semanticTokens: chakra.semanticTokens,
    textStyles: chakra.textStyles,
    layerStyles: chakra.layerStyles,
    animationStyles: chakra.animationStyles,
    recipes: {
      badge: chakra.badgeRecipe,
      button: chakra.buttonRecipe,
      heading: chakra.headingRecipe,
      input: chakra.inputRecipe,
      kbd: chakra.kbdRecipe,
      link: chakra.linkRecipe,
      skeleton: chakra.skeletonRecipe,
      spinner: chakra.spinnerRecipe,
      textarea: chakra.textareaRecipe,
    },
    slotRecipes: {
      dialog: chakra.dialogSlotRecipe,
      field: chakra.fieldSlotRecipe,
      menu: chakra.menuSlotRecipe,
      nativeSelect: chakra.nativeSelectSlotRecipe,
    },
  },
});

const field = { bg: 'bg.panel', borderColor: 'gray.border' };

const PROSE = 'p, ol > li, [role=status], [role=alert], [data-part=helper-text], [data-prose]';

const own = defineConfig({
  globalCss: {
    html: {
      colorScheme: 'light',
      '&.dark': { colorScheme: 'dark' },
      _print: { zoom: 0.75, bg: 'white', printColorAdjust: 'exact' },
    },
    body: { fontSize: 'sm' },
    section: { _print: { breakInside: 'avoid' } },
    '*::selection': { bg: 'accent.emphasized' },
    ':focus-visible': { outline: '2px solid', outlineColor: 'accent.focusRing', outlineOffset: '1px' },
    // Among other words, colour alone would not set a link apart for everybody.
    [`*:is(${PROSE}) .chakra-link, .chakra-link[data-prose]`]: { textDecorationLine: 'underline' },
    'svg.lucide': { boxSize: '4', flexShrink: 0, strokeWidth: 1.75 },
  },
  theme: {
    tokens: {
      fonts: {
        body: { value: 'Inter, system-ui, sans-serif' },
        heading: { value: 'Inter, system-ui, sans-serif' },
        mono: { value: 'ui-monospace, SFMono-Regular, Menlo, Consolas, "DejaVu Sans Mono", monospace' },
      },
      fontSizes: { sm: { value: '0.8125rem' }, md: { value: '0.9375rem' } },
      zIndex: {
        dropdown: { value: 1000 },
        overlay: { value: 1000 },
        modal: { value: 1100 },
        popover: { value: 1100 },
        tooltip: { value: 1100 },
      },
    },
    semanticTokens: { colors, radii: { l2: { value: '{radii.md}' }, l3: { value: '{radii.lg}' } } },
    recipes: {
      button: {
        variants: { variant: { outline: { bg: 'bg.panel' } }, size: { xs: { textStyle: 'sm' } } },
        defaultVariants: { size: 'xs', variant: 'outline' },
      },
      input: {
        variants: { variant: { outline: field }, size: { xs: { textStyle: 'sm', px: '2.5' } } },
        defaultVariants: { size: 'xs' },
      },
      textarea: { variants: { variant: { outline: field } }, defaultVariants: { size: 'sm' } },
      link: { base: { colorPalette: 'accent', display: 'inline' } },
    },
  },
});

export const system = createSystem(defaultBaseConfig, borrowed, own);
