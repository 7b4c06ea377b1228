// The summary, the filters, the list and the keyboard.

const PAGE_SIZE = 50;
let waiting = []; // groups that match the filters and are not on the page yet

// wordsOf returns all that a finding shows, in lower case.
function wordsOf(f) {
  const quoted = [f.excerpt, ...f.versions.map(v => v.text)].map(fragments => (fragments ?? []).map(([, text]) => text).join(''));
  return [f.title, f.status, f.rationale, f.action?.text, ...f.paths, ...quoted].join('\n').toLowerCase();
}

function matches(f, words) {
  return (!byId('editable').checked || f.action) && words.every(word => f.id.startsWith(word) || (f.words ??= wordsOf(f)).includes(word));
}

function refresh() {
  const words = byId('path').value.toLowerCase().split(/\s+/).filter(Boolean);
  const found = data.findings.filter(f => matches(f, words));
  data.sections.forEach((section, index) => section.total?.replaceChildren(number(found.filter(f => f.section === index).length)));
  const findings = found.filter(f => data.sections[f.section].on);
  const groups = new Map();
  for (const f of findings) {
    if (!groups.has(f.group)) groups.set(f.group, []);
    groups.get(f.group).push(f);
  }
  waiting = [...groups.values()];
  byId('shown').textContent = `${number(findings.length)} of ${count(data.findings.length, 'finding')}` +
    (groups.size < findings.length ? `, in ${count(groups.size, 'group')}` : '');
  byId('list').replaceChildren();
  if (!findings.length) {
    byId('list').append(el('p.empty', data.findings.length ? 'No finding matches. Tick another kind above, or clear the search.' : data.outcome));
  }
  showMore();
  drawPicture(findings, name => {
    byId('path').value = name;
    refresh();
    byId('path').focus();
  });
}

function showMore() {
  const views = waiting.splice(0, PAGE_SIZE).map(groupView);
  byId('list').append(...views);
  byId('more').hidden = waiting.length === 0;
  byId('more').textContent = `Show more (${count(waiting.length, 'group')} left)`;
  return views[0];
}

function groupView([lead, ...others]) {
  const differing = others.filter(f => tone(f.section) === 'drift').length;
  const summary = `${number(others.length)} more ${lead.bond}` + (differing ? ` (${number(differing)} with a difference)` : '');
  return el('section.group', data.mirrors[lead.group] && mirrorView(data.mirrors[lead.group]), findingView(lead),
    others.length && disclosure('details.others', summary, () => el('div', others.map(findingView))));
}

function tile(section, index) {
  const box = el('input', {type: 'checkbox', checked: section.on});
  box.addEventListener('change', () => {
    section.on = box.checked;
    refresh();
  });
  if (!data.findings.some(f => f.section === index)) return null;
  section.total = el('strong');
  return el(`label.tile.${section.tone}`, {title: section.means}, box, section.total, el('span', section.title), el('small', section.means));
}

function showSummary() {
  byId('scope').textContent = data.scope;
  byId('outcome').textContent = data.outcome;
  byId('offers').textContent = data.offers;
  byId('tiles').append(...data.sections.map(tile).filter(Boolean));
  byId('diverged').hidden = data.diverged.length === 0;
  byId('diverged').querySelector('ul').replaceWith(bullets(data.diverged) ?? '');
  byId('mirrors').append(...(data.otherMirrors ?? []).map(mirror => el('section.group', mirrorView(mirror))));
  byId('left').append(el('div',
    data.left.map(line => el('p', line)),
    data.lists.map(({title, items}) => items.length && disclosure('details', `${title} (${number(items.length)})`, () => bullets(items))),
    el('p', `dedupe ${data.version}`)));
}

function move(step) {
  const stops = [...document.querySelectorAll('.finding > summary, .others > summary')]
    .filter(stop => !stop.parentElement.parentElement.closest('details:not([open])'));
  const here = document.activeElement.closest('article')?.querySelector('summary') ?? document.activeElement;
  const next = stops[stops.indexOf(here) + step] ?? (step > 0 && showMore()?.querySelector('summary'));
  if (next) next.focus();
}

const shortcuts = {
  '/': () => (byId('path').focus(), byId('path').select()),
  j: () => move(1),
  k: () => move(-1),
  x: () => (document.activeElement.closest('.choice') ?? document.activeElement.closest('article')?.querySelector('.approve'))?.querySelector('input').click(),
  c: () => byId('copy').focus(),
};

document.addEventListener('keydown', event => {
  if (event.target === byId('path') && event.key === 'Enter') byId('list').querySelector('summary')?.focus();
  else if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches('#path') || !shortcuts[event.key]) return;
  else shortcuts[event.key]();
  event.preventDefault();
});
byId('path').addEventListener('input', refresh);
byId('editable').addEventListener('change', refresh);
byId('more').addEventListener('click', () => showMore().querySelector('summary').focus());

const spellOut = (holder, ...keys) => keys.forEach(key => holder[key] = data.strings[holder[key] ?? 0]);
for (const f of data.findings) {
  const sites = f.versions.flatMap(v => v.sites);
  spellOut(f, 'bond', 'status', 'rationale');
  sites.forEach(site => spellOut(site, 'path'));
  f.obstacles?.forEach(obstacle => spellOut(obstacle, 'instead'));
  f.paths = [...new Set(sites.map(site => site.path))];
}
showSummary();
recall();
refresh();
byId('list').querySelector('.finding')?.setAttribute('open', '');
