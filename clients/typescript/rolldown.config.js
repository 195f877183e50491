// One file with everything in it, for a page that has no bundler.
export default {
  input: 'src/index.ts',
  platform: 'browser',
  optimization: { inlineConst: { mode: 'all', pass: 3 } },
  output: {
    file: 'dist/architect.min.js',
    minify: true,
    comments: false,
    postBanner: '// Includes @msgpack/msgpack: copyright The MessagePack Community, under the ISC licence.',
  },
};
