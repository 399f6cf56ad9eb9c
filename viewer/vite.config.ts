import { defineConfig } from "vite";
import { viteSingleFile } from "vite-plugin-singlefile";

// Each page is built on its own, because pages built together would share chunks.
export default defineConfig(({ mode }) => ({
  plugins: [viteSingleFile()],
  logLevel: "warn",
  build: {
    emptyOutDir: false,
    modulePreload: false,
    reportCompressedSize: false,
    rolldownOptions: { input: `${mode}.html` },
  },
}));
