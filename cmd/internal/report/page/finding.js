// One finding: a row that opens into its copies, their differences and the edit.

function findingView(f) {
  const details = disclosure('details.finding', findingSummary(f), () => findingBody(f));
  return el(`article.${tone(f.section)}`, details, el('div.choices', approveBox(f), choiceBox(f, 'keep', 'Keep')));
}

function approveBox(f) {
  if (f.needsHome) return choiceBox(f, 'home', 'Share anyway');
  return f.action && f.action.kind !== 'sync' && choiceBox(f, 'approve', 'Approve');
}

function findingSummary(f) {
  const sites = f.versions.flatMap(v => v.sites);
  const named = f.versions.length > 1 && !f.sibling ? f.versions.slice(0, 2).map(v => v.sites[0]) : sites.slice(0, 2);
  const excerpt = f.excerpt.map(([kind, text]) => kind ? el(kind, text) : text);
  return [
    el('span.head',
      el('span.badge', data.sections[f.section].title),
      el('strong', {dir: 'auto'}, f.title),
      f.action ? el('span.tag.edit', f.action.kind) : f.obstacles?.map(o => el('span.tag', 'blocked: ' + o.code))),
    el('span.places', named.map(s => el('span', placeOf(s))), sites.length > 2 && el('span', `+${number(sites.length - 2)} more`)),
    el('span.excerpt', excerpt),
  ];
}

function findingBody(f) {
  const compared = f.versions.length > 1 && !f.sibling;
  return el('div.body',
    el('div', el('p.muted', el('code', f.id), ' · ', f.status), el('p', f.rationale)),
    f.loss && el('p', el('strong', 'One shared copy would lose: '), f.loss),
    compared ? f.versions.slice(1).map((v, i) => comparison(f, v, i + 2)) : f.versions.map((v, i) => passage(f, v, i + 1)),
    f.history && el('div.note', el('h3', 'History'), bullets(f.history)),
    f.action && actionView(f.action),
    f.obstacles?.map(o => el('div.note',
      el('h3', `${f.action ? 'Some copies stay' : 'Blocked'}: ${o.code}`), el('p', o.why, ' ', o.instead))));
}

function siteList(sites) {
  const item = s => el('div', `${placeOf(s)}${s.end > s.line ? '–' + s.end : ''}`, s.stays && el('span.tag', 'stays: ' + s.stays));
  const [first, rest] = sites.length > 5 ? [sites.slice(0, 4), sites.slice(4)] : [sites, []];
  return el('div.sites', first.map(item), rest.length && disclosure('details', `${number(rest.length)} more`, () => el('div', rest.map(item))));
}

const cutNote = v => v.cut && el('p.gap', 'The rest is too long for this page.');

function passage(f, v, n) {
  const caption = f.sibling ? `Shared passage ${n}` : count(v.sites.length, 'identical copy', 'identical copies');
  return el('div.frame', el('div.caption', el('h3', caption), siteList(v.sites)), el('pre.passage', {tabIndex: 0}, v.text), cutNote(v));
}

function comparison(f, v, n) {
  const caption = (version, n) => el('div.caption',
    el('div.top', el('h3', `Version ${n}`),
      f.action?.kind === 'sync' && choiceBox(f, 'sync', 'This one is right', version.sites.find(s => !s.altered && !s.stays) ?? version.sites[0])),
    siteList(version.sites));
  return el('div.frame', el('div.pair', caption(f.versions[0], 1), caption(v, n)), v.rows?.map(rowView), cutNote(v));
}

const isChange = piece => piece.length === 3;

function rowView(pieces, index, rows) {
  if (!pieces.some(isChange)) return unchangedView(pieces[0].at(-1), index > 0, index < rows.length - 1);
  const side = (i, tag) => {
    const parts = pieces.map(piece => isChange(piece) ? highlight(tag, piece[i]) : piece[i] ?? piece[0]);
    const empty = pieces.every(piece => isChange(piece) && !piece[i]);
    return el(`pre.${empty ? 'absent' : tag}`, parts);
  };
  return el('div.pair', side(0, 'del'), side(1, 'ins'));
}

function highlight(tag, text) {
  const words = text.trimEnd() || text;
  return [words && el(tag, words), text.slice(words.length)];
}

// unchangedView keeps two lines beside each change and folds the others.
function unchangedView(text, afterChange, beforeChange) {
  const lines = text.match(/.*\n|.+/g) ?? [];
  const both = part => part.length && el('div.pair.same', el('pre', part.join('')), el('pre', part.join('')));
  const start = afterChange ? 2 : 0, end = lines.length - (beforeChange ? 2 : 0);
  if (end - start < 4) return both(lines);
  return [
    both(lines.slice(0, start)),
    disclosure('details.gap', `${number(end - start)} lines alike`, () => both(lines.slice(start, end))),
    both(lines.slice(end)),
  ];
}

function actionView(action) {
  return el('div.note', el('h3', 'Planned edit: ' + action.kind), el('p', action.text), bullets(action.notes),
    action.patch.length && el('pre.frame.patch', {tabIndex: 0}, action.patch.map(([kind, line]) => el('span', {className: kind}, line + '\n'))));
}

