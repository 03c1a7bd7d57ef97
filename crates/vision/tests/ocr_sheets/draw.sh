#!/usr/bin/env bash
# Draws the pictures that ../ocr.rs reads, with ImageMagick, in fonts the reader was not trained on.
set -euo pipefail
cd "$(dirname "$0")"
export LC_ALL=C.UTF-8

for scale in 1 2; do
    convert -size $((520 * scale))x$((330 * scale)) xc:'#f6f5f4' -draw "scale $scale,$scale
        font DejaVu-Sans font-size 13 fill '#222'
        text 10,20 'File' text 46,20 'Edit' text 86,20 'View' text 132,20 'Page Layout'
        text 20,56 'Save As…' text 112,56 'Unlock' text 176,56 'Import'
        text 32,92 'Remember me' text 200,92 'Préférences' text 320,92 '€12.50'
        text 14,126 'Invoice 1042' text 114,126 'Paid' text 14,146 'Invoice 1057' text 114,146 'Overdue'
        font Liberation-Serif font-size 16 text 10,180 'Press the Export button to write a report'
        font DejaVu-Sans-Mono font-size 13 text 10,206 'git push origin main'
        font Liberation-Sans font-size 10 text 300,206 'Terms of service'
        font Liberation-Sans-Bold font-size 64 text 10,290 'Welcome'
        fill '#1a5fb4' font DejaVu-Sans font-size 13 text 300,56 'Privacy policy'
        stroke-antialias 0 rectangle 300,58 390,58.4
        fill '#222' rectangle 10,22 16,22.4
        fill none stroke '#888' roundrectangle 10,38 92,64 4,4 rectangle 102,38 166,64 rectangle 166,38 230,64
        rectangle 11,80 25,94 rectangle 10,112 180,152 line 10,132 180,132 line 108,112 108,152
        stroke none fill '#008000' rectangle 300,112 400,142
        fill '#ff0000' font DejaVu-Sans-Bold font-size 15 text 318,133 'Danger'
    " \( -size $((190 * scale))x$((90 * scale)) -seed 4 plasma:'#357'-'#a85' -blur 0x"$scale" -posterize 12 \) \
        -geometry +$((320 * scale))+$((226 * scale)) -composite -draw "scale $scale,$scale
        font DejaVu-Sans-Bold font-size 30 fill '#111' text 358,284 'Replay' fill white text 356,282 'Replay'
    " -strip -depth 8 +dither -colors 255 "png8:scale-$scale.png"
done
