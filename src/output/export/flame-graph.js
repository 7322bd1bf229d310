// Zooming and searching for the picture that ps-export-svg.c writes.
(() => {
  'use strict';

  const MARGIN = 12, INSET = 4, COLUMN_WIDTH = 7.25, MIN_LABEL_CHARS = 4, HEADER_HEIGHT = 54, STATUS_HEIGHT = 22;

  const graph = document.getElementById('frames'), facts = graph.dataset;
  const svg = graph.ownerSVGElement, standalone = svg === document.documentElement;
  const height = svg.height.baseVal.value;

  // They come row by row, from left to right.
  const frames = Array.from(graph.children, node => {
    const [title, rect, text] = node.children;
    const [name, cost] = title.textContent.split('\n');
    const start = Number(node.dataset.start), value = Number(node.dataset.value);
    return {node, rect, text, name, cost, start, value, end: start + value,
            depth: Number(node.dataset.depth), mark: node.dataset.mark ?? '', shown: true};
  });
  const frameOf = new Map(frames.map(frame => [frame.node, frame]));
  const base = frames[Math.min(Number(facts.zoom), frames.length - 1)];
  let zoom = base, cursor = null;

  const holds = (outer, inner) =>
    outer.depth <= inner.depth && outer.start <= inner.start && inner.end <= outer.end;

  function add(parent, tag, attributes, namespace = svg.namespaceURI) {
    const node = parent.appendChild(document.createElementNS(namespace, tag));
    for (const [name, value] of Object.entries(attributes))
      node.setAttribute(name, value);
    return node;
  }

  const html = 'http://www.w3.org/1999/xhtml';
  const dim = document.getElementById('subtitle').getAttribute('fill');
  const paper = document.getElementById('background').getAttribute('fill');
  const header = add(svg, 'g', {}), footer = add(svg, 'g', {});
  add(header, 'rect', {width: '100%', height: HEADER_HEIGHT, fill: paper});
  add(footer, 'rect', {y: height - 4, width: '100%', height: STATUS_HEIGHT + 4, fill: paper});
  header.append(document.getElementById('title'), document.getElementById('subtitle'));

  const tools = add(add(header, 'foreignObject', {x: '50%', y: 8, width: '50%', height: 28}), 'div', {
    style: `display: flex; justify-content: flex-end; gap: 8px; padding: 2px ${MARGIN}px; color-scheme: ${facts.scheme}`,
  }, html);
  const reset = add(tools, 'button', {}, html);
  const entry = add(tools, 'input', {type: 'search', placeholder: facts.search, 'aria-label': facts.search}, html);
  const matched = add(header, 'text', {id: 'matched', x: '100%', dx: -MARGIN, y: 48, fill: dim, 'text-anchor': 'end'});
  const status = add(footer, 'text', {id: 'status', x: MARGIN, y: height + 10, fill: dim, 'aria-live': 'polite'});

  // A name loses its template arguments, then its scopes, and only then its own end.
  function shorten(name, room) {
    let rest = name;
    if (rest.length > room) {
      for (let before; before !== rest;)
        rest = (before = rest).replace(/<[^<>]*>/g, '\0');
      rest = rest.replaceAll('\0', '<…>');
    }
    while (rest.length > room && rest.includes('::'))
      rest = '…' + rest.slice(rest.indexOf('::') + 2);

    const letters = Array.from(rest);
    return letters.length > room ? letters.slice(0, room - 1).join('') + '…' : rest;
  }

  function draw() {
    const span = svg.getBoundingClientRect().width - 2 * MARGIN;

    for (const frame of frames) {
      const above = holds(frame, zoom), shown = above || holds(zoom, frame);

      if (shown !== frame.shown)
        frame.node.style.display = shown ? '' : 'none';
      frame.shown = shown;
      if (!shown)
        continue;

      const x = MARGIN + (above ? 0 : (frame.start - zoom.start) / zoom.value * span);
      const width = Math.max(above ? span : frame.value / zoom.value * span, 0);
      const room = Math.floor((width - INSET - 2) / COLUMN_WIDTH);

      frame.node.classList.toggle('faded', frame.depth >= base.depth && frame.depth < zoom.depth);
      frame.rect.setAttribute('x', x);
      frame.rect.setAttribute('width', width > 2 ? width - 1 : width);
      frame.text.setAttribute('x', x + INSET);
      frame.text.textContent = room < MIN_LABEL_CHARS ? '' : frame.mark + shorten(frame.name, room - frame.mark.length);
    }

    reset.style.visibility = zoom === base ? 'hidden' : '';
  }

  // The heading and the status line stay in sight of a graph that is taller than the window.
  function pin() {
    const box = svg.getBoundingClientRect();

    header.setAttribute('transform', `translate(0 ${Math.max(-box.top, 0)})`);
    footer.setAttribute('transform', `translate(0 ${Math.min(window.innerHeight - box.bottom, 0)})`);
  }

  function zoomTo(frame) {
    zoom = frame.depth < base.depth ? base : frame;
    draw();
  }

  function describe(frame) {
    status.textContent = frame ? `${frame.cost}  ${frame.name}` : facts.hint;
  }

  // The text is a part of a name, in any letter case, or else a regular expression.
  function findMatches(text) {
    const functions = frames.filter(frame => frame.depth >= base.depth && !frame.node.classList.contains('group'));
    const found = functions.filter(frame => frame.name.toLowerCase().includes(text.toLowerCase()));
    try {
      const pattern = new RegExp(text, 'i');
      return found.length > 0 ? found : functions.filter(frame => pattern.test(frame.name));
    } catch {
      return found;
    }
  }

  function search() {
    const found = entry.value ? findMatches(entry.value) : [], marked = new Set(found);
    let sum = 0, end = 0;

    for (const frame of frames)
      frame.node.classList.toggle('match', marked.has(frame));

    // A match that is called by a match does not count again.
    for (const frame of found.sort((a, b) => a.start - b.start)) {
      sum += Math.max(frame.end - Math.max(frame.start, end), 0);
      end = Math.max(frame.end, end);
    }

    const share = (100 * sum / Number(facts.whole)).toFixed(1) + ' %';
    const message = 'partial' in facts || base.depth > 0 ? facts.matchedPartly : facts.matched;
    matched.textContent = found.length > 0 ? message.replace('%s', share) : entry.value && facts.unmatched;
  }

  function findNeighbour(key) {
    const deeper = 'hanging' in facts ? 'ArrowDown' : 'ArrowUp';
    const row = depth => frames.filter(frame => frame.shown && frame.depth === depth);

    if (!cursor?.shown)
      return zoom;
    if (key === 'ArrowLeft' || key === 'ArrowRight') {
      const beside = row(cursor.depth);
      return beside[beside.indexOf(cursor) + (key === 'ArrowLeft' ? -1 : 1)];
    }
    return key === deeper ? row(cursor.depth + 1).find(frame => holds(cursor, frame))
                          : row(cursor.depth - 1).find(frame => holds(frame, cursor));
  }

  function moveCursor(frame) {
    cursor?.node.classList.remove('cursor');
    cursor = frame;
    cursor.node.classList.add('cursor');
    cursor.node.scrollIntoView({block: 'nearest'});
    describe(cursor);
  }

  function onKey(event) {
    if (event.key === 'Escape') {
      entry.value = '';
      entry.blur();
      search();
      zoomTo(base);
    } else if (event.target === entry || event.target === reset) {
      return;
    } else if (event.key === '/' || (event.key === 'f' && (event.ctrlKey || event.metaKey))) {
      entry.focus();
    } else if (event.key === 'Enter' && cursor) {
      zoomTo(cursor);
    } else if (event.key.startsWith('Arrow') && !event.altKey) {
      moveCursor(findNeighbour(event.key) ?? cursor);
    } else {
      return;
    }
    event.preventDefault();
  }

  svg.removeAttribute('viewBox');
  svg.setAttribute('height', height + STATUS_HEIGHT);
  if (standalone) {
    svg.setAttribute('width', '100%');
    svg.style.background = paper;
    svg.style.scrollPadding = `${HEADER_HEIGHT}px 0 ${STATUS_HEIGHT}px`;
    window.addEventListener('resize', draw);
    window.addEventListener('resize', pin);
    window.addEventListener('scroll', pin);
    window.addEventListener('load', () => {
      window.scrollTo(0, 'hanging' in facts ? 0 : height);
      pin();
    });
    window.addEventListener('keydown', onKey);
  }

  reset.textContent = facts.reset;
  reset.addEventListener('click', () => zoomTo(base));
  entry.addEventListener('input', search);
  graph.addEventListener('click', event => zoomTo(frameOf.get(event.target.parentNode) ?? zoom));
  graph.addEventListener('mouseover', event => describe(frameOf.get(event.target.parentNode)));
  graph.addEventListener('mouseleave', () => describe(cursor));
  describe(null);
  draw();
})();
