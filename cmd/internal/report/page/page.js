// The summary, the filters, the list and the keyboard.

const PAGE_SIZE = 50;
let waiting = []; // groups that match the filters and are not on the page yet

function matches(f, query) {
  return data.sections[f.section].on && (!byId('editable').checked || f.action) &&
    (f.id === query || f.paths.some(path => path.toLowerCase().includes(query)));
}

function refresh() {
  const query = byId('path').value.trim().toLowerCase();
  const findings = data.findings.filter(f => matches(f, query));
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
    byId('list').append(el('p.empty', data.findings.length ? 'No finding matches. Tick a verdict above, or clear the filter.' : data.outcome));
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
  const drifted = others.filter(f => f.section === DRIFT).length;
  const summary = `${number(others.length)} more ${lead.bond}` + (drifted ? ` (${number(drifted)} drifted)` : '');
  return el('section.group', data.mirrors[lead.group] && mirrorView(data.mirrors[lead.group]), findingView(lead),
    others.length && disclosure('details.others', summary, () => el('div', others.map(findingView))));
}

function tile(section, index) {
  const box = el('input', {type: 'checkbox', checked: section.on});
  box.addEventListener('change', () => {
    section.on = box.checked;
    refresh();
  });
  return section.count && el(`label.tile.${tone(index)}`, box, el('strong', number(section.count)), el('span', section.title));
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
  '/': () => byId('path').select(),
  j: () => move(1),
  k: () => move(-1),
  x: () => document.activeElement.closest('article')?.querySelector('.choices input').click(),
  c: () => byId('copy').focus(),
};

document.addEventListener('keydown', event => {
  if (event.target === byId('path') && event.key === 'Enter') byId('list').querySelector('summary')?.focus();
  else if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches('#path, #home') || !shortcuts[event.key]) return;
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
refresh();
byId('list').querySelector('.finding')?.setAttribute('open', '');
