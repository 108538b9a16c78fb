// Draws what heatmap.py sends. The rows' names stay in place while a long text scrolls past them.
const ROW = 24, GAP = 8, HEAD = 22, LEAST_COLUMN = 46, LONGEST_TOKEN = 30, FONT_SIZE = 13

const escaped = text => text.replace(/[&<>]/g, character => `&#${character.charCodeAt(0)};`)
const shortened = token => [...token].length > LONGEST_TOKEN ? [...token].slice(0, LONGEST_TOKEN - 1).join("") + "…" : token
const edgesOf = sizes => sizes.reduce((edges, size) => [...edges, edges.at(-1) + size], [0])
const ruler = document.createElement("canvas").getContext("2d")

function loaded(src) {
  return window.plotlyForHeatmap ??= new Promise((resolve, onerror) =>
    document.head.append(Object.assign(document.createElement("script"), {src, onload: () => resolve(window.Plotly), onerror})))
}

function build(parent) {
  const root = Object.assign(document.createElement("div"), {className: "heatmap"})
  root.style.cssText = `display:flex;gap:8px;font-size:${FONT_SIZE}px`
  root.innerHTML = `<div class="names" style="flex:none;max-width:36%;padding-top:${HEAD}px;text-align:right"></div>
    <div class="scroller" tabindex="0" style="flex:1;min-width:0;overflow:auto hidden;scrollbar-width:thin;position:relative">
      <div></div><div style="position:absolute;top:0;display:grid;place-items:center;white-space:pre;pointer-events:none"></div>
    </div>`
  parent.append(root)
  root.observer = new ResizeObserver(() => root.draw?.())
  root.observer.observe(root)
  return root
}

function draw(root, Plotly, {tokens, blocks, colours}) {
  const [names, scroller] = root.children, {color, fontFamily} = getComputedStyle(root)
  const rows = blocks.flatMap((block, index) => index ? [{name: "", cells: [], height: GAP}, ...block] : block)
  const heights = rows.map(row => row.height ?? ROW)
  names.replaceChildren(...rows.map((row, index) => {
    const name = Object.assign(document.createElement("div"), {textContent: row.name, title: row.name})
    name.style.cssText = `height:${heights[index]}px;line-height:${ROW}px;overflow:hidden;text-overflow:ellipsis;white-space:nowrap`
    return name
  }))

  ruler.font = `${FONT_SIZE}px ${fontFamily}`
  const needed = tokens.map(token => Math.max(ruler.measureText(shortened(token)).width + 12, LEAST_COLUMN))
  const spare = Math.max(scroller.clientWidth - edgesOf(needed).at(-1), 0) / tokens.length
  const widths = needed.map(width => width + Math.min(spare, 120)), x = edgesOf(widths), y = edgesOf(heights)
  const table = (read, gap = "") => rows.map(row => tokens.map((token, index) => row.cells[index] ? read(row.cells[index], token, row) : gap))
  const trace = {
    type: "heatmap", x, y, z: table(cell => cell.shade, null), zmin: -1, zmax: 1, colorscale: colours, showscale: false, xgap: 2, ygap: 2,
    customdata: table((cell, token, row) => escaped(`${token}, ${row.name}: ${cell.exact}`)),
    hovertemplate: "%{customdata}<extra></extra>", hoverongaps: false,
  }
  // Plotly measures each label that it draws, which takes longer than all the rest. So the words lie over its picture.
  const [plot, labels] = scroller.children, inPixels = sizes => sizes.map(size => `${size}px`).join(" ")
  Object.assign(labels.style, {gridTemplateColumns: inPixels(widths), gridTemplateRows: inPixels([HEAD, ...heights])})
  labels.innerHTML = tokens.map(token => `<span class="word">${escaped(shortened(token))}</span>`).join("")
    + table(cell => cell.label).flat().map(label => `<small style="font-size:.92em">${escaped(label)}</small>`).join("")

  const axis = {fixedrange: true, visible: false}
  Plotly.react(plot, [trace], {
    width: Math.floor(x.at(-1)), height: HEAD + y.at(-1), margin: {l: 0, r: 0, t: HEAD, b: 0}, dragmode: false,
    paper_bgcolor: "transparent", plot_bgcolor: "transparent", font: {color, family: fontFamily, size: FONT_SIZE},
    xaxis: {...axis, range: [0, x.at(-1)]},
    yaxis: {...axis, range: [y.at(-1), 0]},
  }, {displayModeBar: false})
}

export default function ({data, parentElement}) {
  const root = parentElement.querySelector(".heatmap") ?? build(parentElement)
  loaded(data.plotly).then(Plotly => (root.draw = () => draw(root, Plotly, data))())
  return () => root.observer.disconnect()
}
