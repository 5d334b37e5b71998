# Cases under the machine's roofs, one roof for each type.
eval margins(left, right, bottom, top)
set logscale xy
eval decades('x', x_low, x_high)
eval decades('y', y_low, y_high)
set xrange [x_low : x_high]
set yrange [y_low : y_high]
set format xy '%.0s %c'
if (x_low < 1) { set format x '%g' }
if (y_low < 1) { set format y '%.9g' }
set grid xtics ytics linestyle 100
set xlabel 'arithmetic intensity (FLOP per byte of main-memory traffic)'
set ylabel 'speed (GFLOPS)'
set key top left samplen 3
plot for [i = 1 : roof_count] $roofs using ($1 == i ? $2 : NaN):3 with lines linewidth 2 \
         dashtype i linecolor rgb colour[i] notitle, \
     for [i = 1 : roof_count] keyentry with linespoints linewidth 2 dashtype i pointtype mark[i] \
         pointsize 0.9 linecolor rgb colour[i] title roof[i], \
     for [i = 1 : roof_count] $cases using ($1 == i ? $2 : NaN):3 with points pointtype mark[i] \
         pointsize 0.9 linecolor rgb colour[i] notitle, \
     $labels using ($4 > 0 ? $1 : NaN):2:3 with labels left notitle, \
     $labels using ($4 < 0 ? $1 : NaN):2:3 with labels right notitle, \
     $labels using ($4 == 0 ? $1 : NaN):2:3 with labels center notitle
