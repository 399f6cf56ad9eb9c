import { defineConfig, type Plugin } from "vite";
import { viteSingleFile } from "vite-plugin-singlefile";

const LICENSES = "licenses.md";

/** A page is passed around alone, so it must carry the licences of the libraries inside it. */
const finishPage: Plugin = {
  name: "finish-page",
  enforce: "post",
  generateBundle: {
    order: "post",
    handler(_options, bundle) {
      const assets = Object.values(bundle).filter((file) => file.type === "asset");
      const page = assets.find(({ fileName }) => fileName.endsWith(".html"))!;
      const text = String(assets.find(({ fileName }) => fileName === LICENSES)!.source);
      const notice = `<script type="text/plain">${text.replaceAll("<", "&lt;")}</script>`;
      page.source = String(page.source).replace(/<\/head>\s*<body>/, (end) => notice + end);
      // The minifier leaves raw NULs in strings, which an HTML parser would change.
      page.source = page.source.replaceAll("\0", "\\x00");
      delete bundle[LICENSES];
    },
  },
};

// Each page is built on its own, because pages built together would share chunks.
export default defineConfig(({ mode }) => ({
  plugins: [viteSingleFile(), finishPage],
  logLevel: "warn",
  build: {
    license: { fileName: LICENSES },
    emptyOutDir: false,
    modulePreload: false,
    reportCompressedSize: false,
    rolldownOptions: { input: `${mode}.html` },
  },
}));
