# A sweep over two keys, in a palette (cividis) whose lightness rises evenly.
eval margins(label_width + 60, 160, 56, 50)
set palette defined (0 '#00204d', 1 '#414d6b', 2 '#7c7b78', 3 '#bcaf6f', 4 '#ffea46')
set cbrange [low : high > low ? high : 1.01 * low + 1e-9]
set format cb high < 1e7 || high < 1.1 * low ? '%.7g' : '%.1s %c'
set xrange [-0.5 : columns - 0.5]
set yrange [-0.5 : rows - 0.5]
set xlabel x_label
set ylabel y_label
set cblabel value_label offset 1, 0
unset key
plot $x_ticks using 1:(-9):xtic(2) with dots, \
     $y_ticks using (-9):1:ytic(2) with dots, \
     $cells using 1:2:(0.5):(0.5):3 with boxxyerror fillcolor palette, \
     $cells using 1:2:4:($3 > (low + high) / 2 ? 0 : 0xffffff) with labels textcolor rgb variable
