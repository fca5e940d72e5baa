import { QueryClientProvider } from '@tanstack/react-query';
import { RouterProvider } from 'react-router/dom';
import { queryClient } from './api/queryClient';
import { followColorMode } from './app/colorMode';
import { mount } from './app/mount';
import { router } from './app/router';
import { RouterContext } from './lib/Redirect';

followColorMode();

mount(
  <QueryClientProvider client={queryClient}>
    <RouterContext value={router}>
      <RouterProvider router={router} />
    </RouterContext>
  </QueryClientProvider>,
);
