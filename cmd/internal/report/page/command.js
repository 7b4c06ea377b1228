// The reader's ticks, and the command that records them.

const KEEP = 'keep';
const findingsById = new Map(data.findings.map(f => [f.id, f]));
const ticks = new Map(); // finding id -> the index of one of its options, or KEEP
const optionOf = (id, tick) => findingsById.get(id)?.options?.[tick];

// Backslashes stay outside the quotes, where fish and POSIX shells agree on them.
function shellQuote(word) {
  if (/^[\w./:-][\w./:=@+,-]*$/.test(word)) return word;
  return "'" + word.replace(/['\\]/g, c => `'\\${c}'`) + "'";
}

// --as and --owner apply to every id that is approved with them, so each pair gets a command of its own.
function buildCommand() {
  const plain = [], approved = new Map([['[]', []]]), kept = [];
  for (const [id, tick] of ticks) {
    const option = optionOf(id, tick), flags = JSON.stringify(option?.flags ?? []);
    if (tick === KEEP) kept.push(id);
    else if (option.sync) plain.push('--sync', `${id}=${option.sync}`);
    else approved.set(flags, [...approved.get(flags) ?? [], id]);
  }
  if (kept.length) plain.push('--keep', kept.join(','));
  return [...approved]
    .map(([flags, ids], n) => [...ids.length ? ['--approve', ids.join(',')] : [], ...JSON.parse(flags), ...n ? [] : plain])
    .filter(words => words.length).map(words => [data.program, 'report', ...words.map(shellQuote)].join(' ')).join(' && ');
}

const collide = (a, b) => a && b && a.takes.some(([path, start, end, relies]) =>
  b.takes.some(other => other[0] === path && start < other[2] && other[1] < end && !(relies && other[3])));

// tick gives a finding its one choice, or none, and takes back the ticks whose edits could not be made with it.
function tick(id, choice) {
  const rivals = [...ticks].filter(([other, theirs]) => other !== id && collide(optionOf(id, choice), optionOf(other, theirs)));
  rivals.forEach(([other]) => ticks.delete(other));
  if (choice === undefined) ticks.delete(id); else ticks.set(id, choice);
  showCommand(rivals.length);
}

function showCommand(unticked) {
  byId('bar').hidden = ticks.size === 0;
  byId('command').value = buildCommand();
  byId('copy').textContent = 'Copy';
  byId('picked').textContent = count(ticks.size, 'finding') + ' ticked.' +
    (unticked ? ` Unticked ${count(unticked, 'other')}, which would edit the same text.` : '');
  for (const input of document.querySelectorAll('input[data-id]')) showTick(input);
  remember();
}

function showTick(input) {
  input.checked = String(ticks.get(input.dataset.id)) === input.dataset.choice;
}

function choiceBox(finding, choice, label) {
  const input = el('input', {type: 'checkbox'});
  Object.assign(input.dataset, {id: finding.id, choice});
  input.setAttribute('aria-label', `${label}: ${optionOf(finding.id, choice)?.sync ?? finding.title}`);
  input.addEventListener('change', () => tick(finding.id, input.checked ? choice : undefined));
  showTick(input);
  return el('label.choice', input, label);
}

// A tick is stored by its flags, so that it means the same on a page that was written again.
const storageKey = 'dedupe ticks ' + location.pathname;
const nameOf = (id, tick) => tick === KEEP ? KEEP : JSON.stringify([optionOf(id, tick).flags, optionOf(id, tick).sync]);

function remember() {
  try {
    localStorage.setItem(storageKey, JSON.stringify([...ticks].map(([id, tick]) => [id, nameOf(id, tick)])));
  } catch {
    // Without storage, the ticks last as long as the page.
  }
}

function recall() {
  try {
    for (const [id, name] of JSON.parse(localStorage.getItem(storageKey)) ?? []) {
      const f = findingsById.get(id), index = (f?.options ?? []).findIndex((_, n) => nameOf(id, n) === name);
      if (f && !f.decided && (name === KEEP || index >= 0)) ticks.set(id, name === KEEP ? KEEP : index);
    }
  } catch {
    ticks.clear();
  }
  showCommand();
}

byId('clear').addEventListener('click', () => {
  ticks.clear();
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
