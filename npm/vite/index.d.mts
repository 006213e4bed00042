import type { Plugin } from "vite";

export interface Options {
  /** Use this file, not the nearest `shadertool.toml`. The path is from Vite's root. */
  config?: string;
  /** Report only the findings that this baseline does not have. The path is from Vite's root. */
  baseline?: string;
}

/** Shows the errors in the application's shaders in Vite's overlay, and fails a build on them. */
export default function shadertool(options?: Options): Plugin;
