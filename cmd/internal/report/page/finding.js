// One finding: a row that opens into its copies, their differences and the edit.

function findingView(f) {
  const details = disclosure('details.finding', findingSummary(f), () => findingBody(f));
  return el(`article.${tone(f.section)}`, details, el('div.choices', approveBox(f), choiceBox(f, KEEP, 'Keep')));
}

const placeOf = site => `${site.path}:${site.line}`;
const optionsOf = (f, fits) => (f.options ?? []).map((option, index) => ({...option, index})).filter(fits);

function approveBox(f) {
  const [offer] = optionsOf(f, option => !option.flags && !option.sync);
  return offer && !f.decided?.startsWith('approved') && Object.assign(choiceBox(f, offer.index, 'Approve'), {className: 'choice approve'});
}

const styled = fragments => fragments.map(([kind, text]) => !kind ? text : el(kind === 'same' ? 'span.same' : kind, text));

function findingSummary(f) {
  const sites = f.versions.flatMap(v => v.sites);
  const named = f.versions.length > 1 && !f.sibling ? f.versions.slice(0, 2).map(v => v.sites[0]) : sites.slice(0, 2);
  return [
    el('span.head',
      el('span.badge', {title: data.sections[f.section].means}, data.sections[f.section].title),
      el('strong', {dir: 'auto'}, f.title),
      f.decided && el('span.tag.decided', f.decided),
      f.evidence?.includes('commit') && el('span.tag', 'missed by a commit'),
      f.action ? el('span.tag.edit', {title: f.action.text}, f.action.kind) : f.obstacles?.map(o => el('span.tag', {title: o.why}, 'blocked: ' + o.code))),
    el('span.places', named.map(s => el('span', placeOf(s))), sites.length > 2 && el('span', `+${number(sites.length - 2)} more`)),
    f.excerpt && el('span.excerpt', styled(f.excerpt)),
  ];
}

function findingBody(f) {
  const compared = f.versions.length > 1 && !f.sibling;
  const views = f.versions.map((v, i) => versionView(f, v, i + 1, compared));
  return el('div.body',
    el('div', el('p.muted', el('code', f.id), ' · ', data.sections[f.section].means, ' · ', f.status), el('p', f.rationale)),
    f.missed?.map(miss => el('p', miss.text, ' Run ', el('code.run', miss.command))),
    f.history && el('div.note', el('h3', 'History'), bullets(f.history)),
    f.loss && el('p', el('strong', 'One shared copy would lose: '), f.loss),
    compared ? el('div.versions', views[0], el('div', views.slice(1))) : views,
    !f.versions[0].text && el('p.muted', 'The text is left out to keep this page small. Write the page with ', el('code', '--all'), ' to include it.'),
    f.action && (f.action.kind !== 'sync' || f.action.patch) && actionView(f.action),
    waysView(f),
    f.moreWays && el('p.muted', 'For the ways to settle this one, run ', el('code.run', `${data.program} report --show ${f.id}`)),
    f.obstacles?.map(o => el('div.note',
      el('h3', `${f.action?.kind === 'share' ? 'Why no copy is removed' : f.action ? 'Some copies stay' : 'Blocked'}: ${o.code}`), el('p', o.why, ' ', o.instead))));
}

function siteList(sites) {
  const item = s => el('div', `${placeOf(s)}${s.end > s.line ? '–' + s.end : ''}`, s.stays && el('span.tag', 'stays: ' + s.stays));
  const [first, rest] = sites.length > 5 ? [sites.slice(0, 4), sites.slice(4)] : [sites, []];
  return el('div.sites', first.map(item), rest.length && disclosure('details', `${number(rest.length)} more`, () => el('div', rest.map(item))));
}

// versionView shows the first version whole, and each other by how it differs from that.
function versionView(f, v, n, compared) {
  const caption = compared ? `Version ${n}` : f.sibling ? `Shared passage ${n}` : count(v.sites.length, 'identical copy', 'identical copies');
  const legend = compared && n > 1 && el('span.legend', el('del', 'only in 1'), ' ', el('ins', `only in ${n}`));
  const [sync] = optionsOf(f, option => v.sites.some(site => option.sync === placeOf(site)));
  return el('div.frame',
    el('div.caption',
      el('div.top', el('h3', caption, legend),
        sync && choiceBox(f, sync.index, 'This one is right')),
      siteList(v.sites)),
    v.text && el('pre.passage', {tabIndex: 0}, styled(v.text)),
    v.cut && el('p.gap', 'The rest is too long for this page.'),
    sync?.patch && disclosure('details.diff', 'What changes if this one is right', () => patchView(sync.patch)));
}

function actionView(action) {
  return el('div.note', el('h3', 'Planned edit: ' + action.kind), el('p', action.text), bullets(action.notes),
    action.patch && patchView(action.patch));
}

const patchView = patch => el('pre.frame.patch', {tabIndex: 0}, patch.map(([kind, lines]) => el('span', {className: kind}, lines)));

// waysView asks which copy owns the text, and how the others get it.
function waysView(f) {
  const byOwner = new Map();
  for (const option of optionsOf(f, option => option.way)) byOwner.set(option.owner, [...byOwner.get(option.owner) ?? [], option]);
  const wayView = option => el('div.way', choiceBox(f, option.index, option.way),
    option.patch && disclosure('details.diff', 'Show the diff', () => patchView(option.patch)));
  return byOwner.size && disclosure('details.ways', 'Choose the owner, and how the others get the text', () =>
    el('div', [...byOwner].map(([owner, ways]) => el('div.note', el('h3', 'Owner: ' + owner), ways.map(wayView)))));
}

function mirrorView({summary, differ, missing, entry}) {
  const paths = (title, list) => list?.length && disclosure('details', `${title} (${number(list.length)})`, () => el('div.sites', bullets(list)));
  return el('div.mirror', el('h3', summary), paths('Files that differ', differ), paths('Missing', missing),
    entry && disclosure('details', 'Keep them in step', () =>
      el('div', el('p', 'Add this to ', el('code', '.dedupe.toml'), ' and run ', el('code.run', 'dedupe sync')), el('pre.frame.passage', entry))));
}

