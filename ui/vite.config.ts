import { svelte } from "@sveltejs/vite-plugin-svelte";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [svelte()],
  // The address that src-tauri/tauri.conf.json names.
  server: { host: "127.0.0.1", port: 5173, strictPort: true },
  // The content security policy allows no fonts from data: URLs.
  build: { assetsInlineLimit: 0 },
});
