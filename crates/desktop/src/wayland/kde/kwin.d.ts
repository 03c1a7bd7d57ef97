// What KWin and the line before script.js supply.
declare const workspace: any, PEER: string;
declare function callDBus(...parts: [...string[], (reply: string) => void]): void;
