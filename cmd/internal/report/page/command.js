// The reader's choices, and the command that records them.

const choices = new Map(); // finding id -> {flag: approve, home, sync or keep; site}

// Backslashes stay outside the quotes, where fish and POSIX shells agree on them.
function shellQuote(word) {
  if (/^[\w./:][\w./:=@+-]*$/.test(word)) return word;
  return "'" + word.replace(/['\\]/g, c => `'\\${c}'`) + "'";
}

function buildCommand(home) {
  const chosen = flag => [...choices].filter(([, choice]) => choice.flag === flag);
  const ids = (flag, name = flag) =>
    chosen(flag).length ? [`--${name}`, shellQuote(chosen(flag).map(([id]) => id).join(','))] : [];
  const syncs = chosen('sync').flatMap(([id, {site}]) => ['--sync', shellQuote(`${id}=${site.path}:${site.line}`)]);
  // --home applies to every id that is approved with it, so those get a command of their own.
  const homed = home && chosen('home').length ? [...ids('home', 'approve'), '--home', shellQuote(home)] : [];
  return [[...ids('approve'), ...syncs, ...ids('keep')], homed]
    .filter(flags => flags.length).map(flags => [data.program, 'report', ...flags].join(' ')).join(' && ');
}

function showCommand() {
  const home = byId('home').value.trim();
  const needHome = [...choices.values()].filter(choice => choice.flag === 'home').length;
  byId('bar').hidden = choices.size === 0;
  byId('home-field').hidden = needHome === 0;
  byId('command').value = buildCommand(home);
  byId('copy').textContent = 'Copy';
  byId('picked').textContent = count(choices.size, 'finding') + ' ticked.' +
    (needHome && !home ? ` Name a folder to include ${number(needHome)} of them.` : '');
  for (const input of document.querySelectorAll('input[data-id]')) showChoice(input);
}

function showChoice(input) {
  const {id, flag, place} = input.dataset, choice = choices.get(id);
  input.checked = choice?.flag === flag && (!place || place === placeOf(choice.site));
}

const placeOf = site => `${site.path}:${site.line}`;

// choiceBox is a tick box. A finding has one choice at most, so ticking one clears its others.
function choiceBox(finding, flag, label, site) {
  const input = el('input', {type: 'checkbox', disabled: Boolean(site?.altered)});
  Object.assign(input.dataset, {id: finding.id, flag}, site && {place: placeOf(site)});
  input.setAttribute('aria-label', `${label}: ${site ? placeOf(site) : finding.title}`);
  input.addEventListener('change', () => {
    if (input.checked) choices.set(finding.id, {flag, site}); else choices.delete(finding.id);
    showCommand();
  });
  showChoice(input);
  return el('label.choice', input, label);
}

byId('home').addEventListener('input', showCommand);
byId('clear').addEventListener('click', () => {
  choices.clear();
  showCommand();
  byId('list').focus({preventScroll: true});
});
byId('copy').addEventListener('click', async () => {
  try {
    await navigator.clipboard.writeText(byId('command').value);
    byId('copy').textContent = 'Copied';
  } catch {
    byId('command').select();
    byId('copy').textContent = 'Selected';
  }
});

