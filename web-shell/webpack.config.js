import path from 'node:path';
import { gzipAsync } from '@gfx/zopfli';
import CompressionPlugin from 'compression-webpack-plugin';
import HtmlPlugin from 'html-webpack-plugin';
import webpack from 'webpack';
import { baseConfig, containerCallback, panelApiVersion, singletons } from '../web-plugins/preset.js';

export default {
  ...baseConfig('shell', import.meta.filename),
  context: import.meta.dirname,
  entry: { main: './src/main.tsx', frame: './src/panels/frame/main.tsx' },
  output: {
    path: path.join(import.meta.dirname, '../build/web'),
    publicPath: '/',
    filename: 'assets/[name].[contenthash].js',
    assetModuleFilename: 'assets/[name].[contenthash][ext]',
    clean: true,
  },
  // Shorter ids, for a smaller first load.
  optimization: { moduleIds: 'size', chunkIds: 'size', mangleExports: 'size' },
  plugins: [
    new HtmlPlugin({ template: 'src/index.html', chunks: ['main'], minify: false }),
    new HtmlPlugin({
      template: 'src/panels/frame/index.html',
      filename: 'panel-frame.html',
      chunks: ['frame'],
      minify: false,
    }),
    // Zopfli's gzip is 5% smaller than the server's, but too slow for more than the large entry scripts.
    new CompressionPlugin({
      test: /^assets\/(main|frame)\.\w+\.js$/,
      algorithm: (input, _, done) => gzipAsync(input, { numiterations: 3 }).then((bytes) => done(null, bytes), done),
    }),
    new webpack.DefinePlugin({
      CONTAINER_CALLBACK: JSON.stringify(containerCallback),
      PANEL_API_VERSION: panelApiVersion,
    }),
    new webpack.container.ModuleFederationPlugin({
      shared: Object.fromEntries(
        singletons.map((name) => [name, { singleton: true, eager: true, requiredVersion: false }]),
      ),
    }),
  ],
};
