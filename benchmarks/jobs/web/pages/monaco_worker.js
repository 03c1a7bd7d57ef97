// Not a page: the web worker that Monaco asks for.

import "monaco-editor/editor/editor.worker.js";
