// Helpers for the scripts that follow. Report data only ever becomes text nodes.

const byId = id => document.getElementById(id);
const data = JSON.parse(byId('data').textContent);

// el('p.note', {title: 'x'}, 'text', child) builds an element. Falsy children are dropped.
function el(spec, ...children) {
  const [tag, ...classes] = spec.split('.');
  const node = document.createElement(tag);
  if (classes.length) node.className = classes.join(' ');
  if (children[0]?.constructor === Object) Object.assign(node, children.shift());
  for (const child of children.flat(Infinity)) if (child) node.append(child);
  return node;
}

function svg(tag, attributes) {
  const node = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return node;
}

const number = n => n.toLocaleString('en');
const count = (n, one, many = one + 's') => `${number(n)} ${n === 1 ? one : many}`;
const tone = section => data.sections[section].tone;
const bullets = items => items?.length ? el('ul', items.map(item => el('li', item))) : null;

// disclosure builds its content when it is first opened.
function disclosure(spec, summary, build) {
  const details = el(spec, el('summary', summary));
  details.addEventListener('toggle', () => details.append(build()), {once: true});
  return details;
}

