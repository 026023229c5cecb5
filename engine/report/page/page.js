// Draws the descriptions of package figure with plotly.js.
(() => {
  "use strict";
  const pixelsPerPoint = 1.9, topMargin = 28;
  const ink = "#1c1c1c";

  // plotly.js reads tags in every string, links among them.
  const plain = (text = "") => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  const numbers = (packed) => Array.from(new Float32Array(Uint8Array.from(atob(packed), (c) => c.charCodeAt(0)).buffer));
  const translucent = (colour, opacity) => colour + Math.round(255 * opacity).toString(16);

  function axis(a) {
    const layout = {
      type: "linear", title: { text: plain(a.title), standoff: 8, font: { size: 14 } }, range: [...a.range], automargin: true,
      showgrid: false, showline: true, linecolor: ink, ticks: "outside", ticklen: 4, tickcolor: ink,
      zeroline: !!a.zero, zerolinecolor: "#8c8c8c", exponentformat: "e", minexponent: 4,
    };
    if (a.whole && a.range[1] - a.range[0] < 12) {
      layout.dtick = 1;
    }
    return layout;
  }

  // Gives the changes of layout that fit an axis's names to its length. They shrink, and only then are some left out.
  function nameTicks(key, names, length) {
    const size = Math.max(7, Math.min(13, 0.9 * length / names.length));
    const every = Math.ceil(size * names.length / length);
    const tickvals = names.map((_, i) => i).filter((i) => i % every === 0);
    return { [key + ".tickvals"]: tickvals, [key + ".ticktext"]: tickvals.map((i) => plain(names[i])), [key + ".tickfont.size"]: size };
  }

  function traces(f, s) {
    const { x, y, low, high } = s, sideways = !!f.y.names, size = s.size * pixelsPerPoint;
    const labels = s.labels ?? (sideways ? y.map((v) => f.y.names[Math.round(v)]) : undefined);
    const trace = {
      type: "scatter", x, y, name: plain(s.name), meta: s.class, legendgroup: s.name, showlegend: !!s.inLegend, hovertext: labels?.map(plain),
      hoverinfo: (sideways ? "x" : "x+y") + (labels ? "+text" : "") + (s.name ? "+name" : ""), xhoverformat: sideways ? ".4~g" : ".7~g", yhoverformat: ".4~g",
    };
    if (s.kind === "line") {
      Object.assign(trace, { mode: "lines", line: { color: s.colour, width: size, dash: s.dashes?.map((d) => 2 * d + "px").join() ?? "solid" } });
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
    const g = f.grid, { x, y, rows: z } = g;
    const place = (a, edges, i) => a.names ? plain(a.names[i]) : +((edges[i] + edges[i + 1]) / 2).toPrecision(6);
    return {
      type: "heatmap", x, y, z, zmin: g.low, zmax: g.high, colorscale: g.colours.map((c, i) => [i / (g.colours.length - 1), c]),
      hovertext: z.map((row, i) => row.map((_, j) => place(f.y, y, i) + ", " + place(f.x, x, j))), hoverinfo: "text+z", zhoverformat: ".3~g", hoverongaps: false,
      colorbar: {
        title: { text: plain(g.title), side: "right", font: { size: 13 } }, thickness: 12, outlinewidth: 0.5, exponentformat: "e", minexponent: 4,
        lenmode: height > 520 ? "pixels" : "fraction", len: height > 520 ? 320 : 1, y: 1, yanchor: "top", ypad: 0,
      },
    };
  }

  function unpacked(f) {
    const series = (f.series ?? []).map((s) => ({
      ...s, x: numbers(s.x), y: numbers(s.y), low: s.low && numbers(s.low), high: s.high && numbers(s.high),
    }));
    const grid = f.grid && { ...f.grid, x: numbers(f.grid.x), y: numbers(f.grid.y), rows: f.grid.rows.map(numbers) };
    return { ...f, series, grid, notes: f.notes ?? [], shades: f.shades ?? [] };
  }

  const classesOf = (f) => [...f.series.map((s) => s.class), ...f.x.classes ?? [], ...f.y.classes ?? []].filter(Boolean);
  const only = (kind) => (f) => f.series.length > 0 && f.series.every((s) => s.kind === kind);
  const onlyLines = only("line"), onlyPoints = only("points");

  // Gives a range with margins around some values, or the usual one if they have no extent.
  function around(values, usual, above = 0.05) {
    const finite = values.filter(Number.isFinite);
    const low = finite.reduce((a, b) => Math.min(a, b), Infinity), high = finite.reduce((a, b) => Math.max(a, b), -Infinity);
    return high > low ? [low === 0 ? 0 : low - 0.05 * (high - low), high + above * (high - low)] : [...usual];
  }

  // Gives a grid with only those rows and columns that belong to the chosen classes.
  function gridOf(f, chosen) {
    const cut = (a, edges, reversed) => {
      const kept = edges.slice(1).map((_, i) => i).filter((i) => !a.classes || chosen.includes(a.classes[i]));
      if (!a.classes) return { kept, axis: a, edges };
      const range = [-0.5, kept.length - 0.5], names = kept.map((i) => a.names[i]);
      return { kept, axis: { ...a, names, range: reversed ? range.reverse() : range }, edges: [-0.5, ...kept.map((_, i) => i + 0.5)] };
    };
    const x = cut(f.x, f.grid.x, false), y = cut(f.y, f.grid.y, true);
    const rows = y.kept.map((i) => x.kept.map((j) => f.grid.rows[i][j]));
    const notes = f.notes.map((n) => ({ ...n, x: x.kept.indexOf(n.x), y: y.kept.indexOf(n.y) })).filter((n) => n.x >= 0 && n.y >= 0);
    const height = f.y.classes ? Math.min(f.height, f.x.classes ? 240 : 110 + 12 * rows.length) : f.height;
    return { ...f, x: x.axis, y: y.axis, height, notes, grid: { ...f.grid, x: x.edges, y: y.edges, rows } };
  }

  // Gives a figure with the chosen classes alone. They get a legend, and each a colour of its own.
  function alone(f, chosen) {
    if (chosen.length === 0) return f;
    if (f.grid) return gridOf(f, chosen);
    const colours = chosen.map((name) => f.series.find((s) => s.class === name)?.colour);
    const many = new Set(classesOf(f)).size > 8, named = new Set();
    const series = f.series.filter((s) => chosen.includes(s.class) || !s.name).map((s) => {
      const inLegend = !!s.name && !named.has(s.name);
      named.add(s.name);
      const restyled = s.class && (many || colours[0] === colours[1]);
      return { ...s, inLegend, ...restyled && { colour: ["#0072b2", "#d55e00"][chosen.indexOf(s.class)], dashes: undefined } };
    });
    const shown = { ...f, series, notes: f.notes.filter((n) => !n.class) };
    if (!f.y.names && onlyPoints(shown)) {
      shown.x = { ...f.x, range: around(series.flatMap((s) => s.x), f.x.range) };
      shown.y = { ...f.y, range: around(series.flatMap((s) => s.y), f.y.range) };
    }
    return shown;
  }

  // Fits a figure to its holder's width. It grows where its legend needs more rows, so that none is covered or cut off.
  async function fit(holder, f) {
    const width = holder.clientWidth, across = Math.max(width - 200, 60), planned = f.height * pixelsPerPoint;
    const upright = f.x.names?.some((name) => 7.5 * name.length > across / f.x.names.length);
    const change = {
      ...f.x.names && { ...nameTicks("xaxis", f.x.names, across), "xaxis.tickangle": upright ? -90 : 0 },
      ...f.y.names && nameTicks("yaxis", f.y.names, planned - (upright ? 160 : 70)),
    };
    if (width !== holder.layout.width) change.width = width;
    if (Object.keys(change).length > 0) await Plotly.relayout(holder, change);
    const legend = +(holder.querySelector(".legend .bg")?.getAttribute("height") ?? 0);
    const height = planned + Math.max(legend - 0.2 * planned, 0);
    holder.style.height = height + "px";
    if (legend > 0) await Plotly.relayout(holder, { height, "margin.t": topMargin + legend });
  }

  // Has the values of a figure of lines fill its height, for the stretch and the lines that are in view.
  function rescale(holder, f) {
    const [from, to] = holder.layout.xaxis.range, visible = holder.data.filter((t) => t.visible !== "legendonly");
    const values = visible.flatMap((t) => t.y.filter((_, i) => (t.x[i + 1] ?? t.x[i]) >= from && (t.x[i - 1] ?? t.x[i]) <= to));
    if (f.y.zero) values.push(0);
    return Plotly.relayout(holder, { "yaxis.range": around(values, f.y.range, f.notes.length + f.shades.length > 0 ? 0.12 : 0.05) });
  }

  // Hides the names of the classes that the legend has hidden.
  function followLegend(holder, f) {
    const hidden = new Set(holder.data.filter((t) => t.visible === "legendonly").map((t) => t.meta));
    const changes = f.notes.flatMap((n, i) => n.class ? [[`annotations[${i}].visible`, !hidden.has(n.class)]] : []);
    if (changes.length > 0) Plotly.relayout(holder, Object.fromEntries(changes));
  }

  // shown has what each holder shows now.
  const shown = new Map();

  async function draw(f) {
    const holder = document.getElementById(f.name), height = f.height * pixelsPerPoint, follows = onlyLines(f);
    const annotations = f.notes.map((n) => ({
      x: n.x, y: n.y, text: plain(n.text), showarrow: false, yshift: f.grid ? 0 : 15,
      xanchor: !f.grid && n.x - f.x.range[0] < 0.02 * (f.x.range[1] - f.x.range[0]) ? "left" : "center", font: { size: 12, color: n.light ? "#fff" : ink },
    }));
    const tint = "#fbe3a6";
    const shapes = f.shades.map((s) => ({
      type: "rect", x0: s.from, x1: s.to, yref: "paper", y0: 0, y1: 1, layer: "below", fillcolor: tint, line: { color: tint, width: 2 },
    }));
    annotations.push(...f.shades.filter((s) => s.text).map((s) => ({
      x: (s.from + s.to) / 2, yref: "paper", y: 1, yanchor: "top", text: plain(s.text), showarrow: false, font: { size: 12, color: ink },
    })));
    const data = f.grid ? [heatmap(f, height)] : f.series.flatMap((s) => traces(f, s));
    shown.set(holder, f);
    await Plotly.newPlot(holder, data, {
      width: holder.clientWidth, height, xaxis: axis(f.x), yaxis: { ...axis(f.y), fixedrange: follows },
      separators: ".", annotations, shapes, barmode: "overlay", hovermode: "closest",
      font: { family: getComputedStyle(holder).fontFamily, size: 13, color: ink }, margin: { l: 56, r: 28, t: topMargin, b: 44 },
      showlegend: data.some((trace) => trace.showlegend), hoverlabel: { namelength: -1 },
      legend: { orientation: "h", x: 0, y: 1.01, yanchor: "bottom", traceorder: "normal", maxheight: 1e5, itemsizing: onlyPoints(f) ? "constant" : "trace" },
    }, {
      displaylogo: false, showTips: false, doubleClick: "reset", modeBarButtons: [["zoom2d", "pan2d", "resetScale2d", "toImage"]],
      toImageButtonOptions: { filename: f.name, scale: 2 },
    });
    holder.on("plotly_restyle", () => follows ? rescale(holder, f) : followLegend(holder, f));
    holder.on("plotly_relayout", (change) => {
      if (follows && Object.keys(change).some((key) => /^xaxis\.(auto)?range/.test(key))) rescale(holder, f);
    });
    await fit(holder, f);
  }

  // Changes to the figures take turns. The body has the class "drawn" while none is under way.
  let last = Promise.resolve();
  function inTurn(change) {
    document.body.classList.remove("drawn");
    const own = last = last.then(change).then(() => document.body.classList.toggle("drawn", last === own));
  }

  // Notes the page's width for the style sheet, and reports whether it is new.
  function measure() {
    const width = document.querySelector("header").clientWidth, style = document.body.style;
    const changed = style.getPropertyValue("--drawn-width") !== width + "px";
    style.setProperty("--drawn-width", width + "px");
    document.body.classList.toggle("narrow", width <= 712);
    return changed;
  }

  function offerPairs(figures) {
    const ofClasses = figures.filter((f) => classesOf(f).length > 0), classes = [...new Set(ofClasses.flatMap(classesOf))];
    const bar = document.getElementById("pair"), menus = [...bar.querySelectorAll("select")];
    bar.hidden = classes.length <= 2;
    classes.sort(new Intl.Collator("en", { numeric: true }).compare);
    menus.forEach((menu) => classes.forEach((name) => menu.add(new Option(name, name))));
    menus[1].disabled = true;
    bar.addEventListener("change", () => {
      menus[1].disabled = menus[0].value === "";
      const chosen = menus[1].disabled ? [] : [...new Set(menus.map((menu) => menu.value))].filter(Boolean);
      bar.classList.toggle("chosen", chosen.length > 0);
      inTurn(() => Promise.all(ofClasses.map(async (whole) => {
        const f = alone(whole, chosen);
        await draw(f);
        if (onlyLines(f)) await rescale(document.getElementById(f.name), f);
      })));
    });
  }

  const figures = JSON.parse(document.getElementById("figures").textContent).map(unpacked);
  // With their heights the page has its scroll bar, and so its last width.
  figures.forEach((f) => document.getElementById(f.name).style.height = f.height * pixelsPerPoint + "px");
  offerPairs(figures);
  measure();
  inTurn(() => Promise.all(figures.map(draw)));
  addEventListener("resize", () => inTurn(() => measure() && Promise.all([...shown].map(([holder, f]) => fit(holder, f)))));
})();
