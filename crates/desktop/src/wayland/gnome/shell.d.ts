// What GNOME Shell and the lines before extension.js supply.
declare const global: any, Clutter: any, Gio: any, GLib: any, Keyboards: any;
declare const Main: any, Meta: any, Shell: any, St: any;
