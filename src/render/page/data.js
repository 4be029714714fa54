// Unpacks what page_data.c wrote: a line of JSON, and then columns of numbers.

const VERSION = 1;

async function inflate(base64) {
	const text = atob(base64);
	const packed = new Uint8Array(text.length);
	for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
	const stream = new Response(packed).body.pipeThrough(new DecompressionStream("deflate"));
	return new Uint8Array(await new Response(stream).arrayBuffer());
}

function columnReader(bytes, start) {
	let at = start;
	return (Column, count) => {
		const column = new Column(count);
		for (let i = 0; i < count; i++) {
			let byte = bytes[at++];
			let value = byte & 127;
			for (let scale = 128; byte > 127; scale *= 128) {
				byte = bytes[at++];
				value += (byte & 127) * scale;
			}
			column[i] = value;
		}
		return column;
	};
}

function readNodes(read, count) {
	const parent = read(Int32Array, count);
	for (let node = 0; node < count; node++) parent[node] = node - parent[node];
	return { count, parent, fn: read(Int32Array, count) };
}

function readCells(read, count) {
	const [event, thread, bucket, node] = [0, 1, 2, 3].map(() => read(Int32Array, count));
	for (let cell = 0, highest = 0; cell < count; cell++) {
		// An odd number counts up from the highest node so far; an even one is the node itself.
		node[cell] = (node[cell] >> 1) + (node[cell] & 1 ? highest : 0);
		highest = Math.max(highest, node[cell]);
	}
	const samples = read(Float64Array, count);
	return { count, event, thread, bucket, node, samples, weight: read(Float64Array, count) };
}

export async function unpack(base64) {
	const bytes = await inflate(base64);
	const end = bytes.indexOf(10);
	const data = JSON.parse(new TextDecoder().decode(bytes.subarray(0, end)));
	if (data.version !== VERSION) throw new Error(`its data has version ${data.version}`);
	const read = columnReader(bytes, end + 1);
	data.nodes = readNodes(read, data.node_count);
	data.cells = readCells(read, data.cell_count);
	for (const fn of data.functions)
		fn.name ??= fn.object?.replace(/^(?!\[)(.*)$/, "[$1]") ?? "[unknown]";
	if (new Set(data.threads.map((thread) => thread.host)).size < 2)
		for (const thread of data.threads) thread.host = "";
	return data;
}
