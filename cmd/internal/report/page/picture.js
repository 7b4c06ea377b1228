// An arc diagram of the places that share the most text.

const MAX_PLACES = 12, ROW_HEIGHT = 26, ARC_WIDTH = 400;

// placesOf names the folders or files at which a finding's paths part ways, so
// copies in two plugins link the plugins, and copies in two skills the skills.
function placesOf(finding) {
  const paths = finding.paths.map(path => path.split('/'));
  let depth = 0;
  while (paths.every(path => depth < path.length - 1 && path[depth] === paths[0][depth])) depth++;
  return [...new Set(paths.map(path => path.slice(0, depth + 1).join('/') + (depth < path.length - 1 ? '/' : '')))];
}

function weighPlaces(findings) {
  const places = new Map();
  for (const f of findings) {
    for (const name of f.places ??= placesOf(f)) {
      if (!places.has(name)) places.set(name, {name, findings: [], drift: 0, extract: 0, kept: 0});
      places.get(name).findings.push(f);
      places.get(name)[tone(f.section)]++;
    }
  }
  return places;
}

// busiest picks the places with most findings, each followed by its closest
// partner, so that every row has an arc to show.
function busiest(places) {
  const chosen = new Set();
  for (const place of [...places.values()].sort((a, b) => b.findings.length - a.findings.length)) {
    const shared = new Map();
    for (const name of place.findings.flatMap(f => f.places)) {
      if (name !== place.name) shared.set(name, (shared.get(name) ?? 0) + 1);
    }
    const [partner] = [...shared].sort((a, b) => b[1] - a[1])[0] ?? [place.name];
    const fresh = [...new Set([place, places.get(partner)])].filter(p => !chosen.has(p));
    if (chosen.size + fresh.length > MAX_PLACES) break;
    fresh.forEach(p => chosen.add(p));
  }
  return [...chosen];
}

function linksBetween(rows) {
  return rows.flatMap((a, from) => rows.slice(from + 1).map((b, i) => {
    const shared = a.findings.filter(f => f.places.includes(b.name));
    return {from, to: from + 1 + i, size: shared.length, section: shared[0]?.section};
  })).filter(link => link.size);
}

function arcs(rows) {
  const links = linksBetween(rows).sort((a, b) => b.section - a.section);
  const largest = Math.max(2, ...links.map(link => link.size));
  const longest = Math.max(3, ...links.map(link => link.to - link.from));
  const height = rows.length * ROW_HEIGHT, y = row => (row + 0.5) * ROW_HEIGHT;
  const picture = svg('svg', {viewBox: `0 0 ${ARC_WIDTH} ${height}`, height, preserveAspectRatio: 'none', 'aria-hidden': true});
  for (const {from, to, size, section} of links) {
    const reach = (ARC_WIDTH - 10) * ((to - from) / longest) ** 0.8;
    picture.append(svg('path', {
      d: `M0 ${y(from)}A${reach} ${(y(to) - y(from)) / 2} 0 0 1 0 ${y(to)}`,
      class: tone(section), 'stroke-width': 1 + 6 * size / largest, 'data-ends': `${from} ${to}`,
    }));
  }
  return picture;
}

function drawPicture(findings, onPick) {
  const places = weighPlaces(findings), rows = busiest(places), picture = arcs(rows);
  const most = Math.max(...rows.map(place => place.findings.length));
  const spotlight = row => () => {
    for (const arc of picture.children) arc.classList.toggle('dim', row !== null && !arc.dataset.ends.split(' ').includes(String(row)));
  };
  const buttons = rows.map((place, row) => {
    const bar = ['drift', 'extract', 'kept'].map(kind => {
      const part = el('i.' + kind);
      part.style.width = 100 * place[kind] / most + '%';
      return part;
    });
    return el('button', {
      type: 'button', title: `${place.name}: ${count(place.findings.length, 'finding')}, ${number(place.drift)} drifted`,
      onclick: () => onPick(place.name),
      onmouseenter: spotlight(row), onfocus: spotlight(row), onmouseleave: spotlight(null), onblur: spotlight(null),
    }, el('span.name', el('bdi', place.name)), el('span.meter', bar), el('span.total', number(place.findings.length)));
  });
  byId('picture').hidden = rows.length === 0;
  byId('picture-note').textContent = (rows.length < places.size ? `The busiest ${rows.length} of ${number(places.size)} places. ` : '') +
    'An arc joins the folders or files where copies part ways, in red if any drifted. Pick a row to filter.';
  byId('chart').replaceChildren(el('div.rows', buttons), picture);
}

