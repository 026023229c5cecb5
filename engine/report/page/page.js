// Draws the descriptions of package figure with plotly.js.
(() => {
  "use strict";
  const pixelsPerPoint = 1.9;
  const ink = "#1c1c1c";

  // plotly.js reads tags in every string, links among them.
  const plain = (text = "") => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  const numbers = (packed) => Array.from(new Float32Array(Uint8Array.from(atob(packed), (c) => c.charCodeAt(0)).buffer));
  const translucent = (colour, opacity) => colour + Math.round(255 * opacity).toString(16);

  function axis(a, length) {
    const layout = {
      type: "linear", title: { text: plain(a.title), standoff: 8, font: { size: 14 } }, range: a.range, automargin: true,
      showgrid: false, showline: true, linecolor: ink, ticks: "outside", ticklen: 4, tickcolor: ink,
      zeroline: !!a.zero, zerolinecolor: "#8c8c8c", exponentformat: "e", minexponent: 4,
    };
    if (a.names) {
      const size = Math.max(7, Math.min(13, 0.9 * length / a.names.length));
      const every = Math.ceil(size * a.names.length / length);
      const tickvals = a.names.map((_, i) => i).filter((i) => i % every === 0);
      Object.assign(layout, { tickvals, ticktext: tickvals.map((i) => plain(a.names[i])), tickfont: { size } });
    } else if (a.whole && a.range[1] - a.range[0] < 12) {
      layout.dtick = 1;
    }
    return layout;
  }

  function traces(f, s) {
    const x = numbers(s.x), y = numbers(s.y), sideways = !!f.y.names, size = s.size * pixelsPerPoint;
    const labels = s.labels ?? (sideways ? y.map((v) => f.y.names[Math.round(v)]) : undefined);
    const trace = {
      type: "scatter", x, y, name: plain(s.name), legendgroup: s.name, showlegend: !!s.inLegend, hovertext: labels?.map(plain),
      hoverinfo: (sideways ? "x" : "x+y") + (labels ? "+text" : "") + (s.name ? "+name" : ""), xhoverformat: sideways ? ".4~g" : ".7~g", yhoverformat: ".4~g",
    };
    const low = s.low && numbers(s.low), high = s.high && numbers(s.high);
    if (s.kind === "line") {
      Object.assign(trace, { mode: "lines", line: { color: s.colour, width: size, dash: s.dashed ? "6px,4px" : "solid" } });
      const edge = { type: "scatter", x, mode: "lines", line: { width: 0 }, hoverinfo: "skip", showlegend: false, legendgroup: s.name };
      return low ? [{ ...edge, y: low }, { ...edge, y: high, fill: "tonexty", fillcolor: translucent(s.colour, 0.3) }, trace] : [trace];
    }
    if (s.kind === "bars") {
      Object.assign(trace, { type: "bar", orientation: sideways ? "h" : "v", width: s.size, marker: { color: s.colour } });
    } else {
      const marker = { color: s.colour, symbol: s.symbol, size, opacity: s.outlined ? 1 : 0.7, line: { color: "#000", width: s.outlined ? 1.5 : 0 } };
      Object.assign(trace, { mode: "markers", marker, cliponaxis: true });
      if (s.outlined) {
        const halo = { ...marker, line: { color: "#fff", width: 4 } };
        return [{ ...trace, marker: halo, hoverinfo: "skip", showlegend: false }, trace];
      }
    }
    if (low) {
      const values = sideways ? x : y;
      trace[sideways ? "error_x" : "error_y"] = {
        array: high.map((v, i) => v - values[i]), arrayminus: low.map((v, i) => values[i] - v),
        color: s.kind === "bars" ? ink : s.colour, thickness: 1.5, width: 0,
      };
    }
    return [trace];
  }

  function heatmap(f, height) {
    const g = f.grid, z = g.rows.map(numbers);
    const place = (a, edges, i) => a.names ? plain(a.names[i]) : +((edges[i] + edges[i + 1]) / 2).toPrecision(6);
    const x = numbers(g.x), y = numbers(g.y);
    return {
      type: "heatmap", x, y, z, zmin: g.low, zmax: g.high, colorscale: g.colours.map((c, i) => [i / (g.colours.length - 1), c]),
      hovertext: z.map((row, i) => row.map((_, j) => place(f.y, y, i) + ", " + place(f.x, x, j))), hoverinfo: "text+z", zhoverformat: ".3~g", hoverongaps: false,
      colorbar: {
        title: { text: plain(g.title), side: "right", font: { size: 13 } }, thickness: 12, outlinewidth: 0.5, exponentformat: "e", minexponent: 4,
        lenmode: height > 520 ? "pixels" : "fraction", len: height > 520 ? 320 : 1, y: 1, yanchor: "top", ypad: 0,
      },
    };
  }

  function draw(f) {
    const holder = document.getElementById(f.name), height = f.height * pixelsPerPoint;
    holder.style.height = height + "px";
    const annotations = (f.notes ?? []).map((n) => ({
      x: n.x, y: n.y, text: plain(n.text), showarrow: false, yshift: f.grid ? 0 : 15,
      xanchor: !f.grid && n.x - f.x.range[0] < 0.02 * (f.x.range[1] - f.x.range[0]) ? "left" : "center", font: { size: 12, color: n.light ? "#fff" : ink },
    }));
    const across = holder.clientWidth - 200, xaxis = axis(f.x, across);
    if (f.x.names) {
      xaxis.tickangle = f.x.names.some((name) => 7.5 * name.length > across / f.x.names.length) ? -90 : 0;
    }
    const data = f.grid ? [heatmap(f, height)] : (f.series ?? []).flatMap((s) => traces(f, s));
    return Plotly.newPlot(holder, data, {
      xaxis, yaxis: axis(f.y, height - (xaxis.tickangle ? 160 : 70)), separators: ".", annotations, barmode: "overlay", hovermode: "closest",
      font: { family: getComputedStyle(holder).fontFamily, size: 13, color: ink }, margin: { l: 56, r: 20, t: 28, b: 44 },
      showlegend: data.some((trace) => trace.showlegend), hoverlabel: { namelength: -1 },
      legend: { orientation: "h", x: 0, y: 1.01, yanchor: "bottom", traceorder: "normal", maxheight: 0.4 },
    }, {
      responsive: true, displaylogo: false, showTips: false, doubleClick: "reset", modeBarButtons: [["zoom2d", "pan2d", "resetScale2d", "toImage"]],
      toImageButtonOptions: { filename: f.name, scale: 2 },
    });
  }

  Promise.all(JSON.parse(document.getElementById("figures").textContent).map(draw)).then(() => document.body.classList.add("drawn"));
})();
