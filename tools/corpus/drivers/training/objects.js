// Objects, closures, arrays and arithmetic.
var seed = 1;
function random(limit) { seed = seed * 16807 % 2147483647; return seed % limit; }

function Node(key) { this.key = key; this.left = this.right = null; }
Node.prototype.insert = function (key) {
    var side = key < this.key ? "left" : "right";
    if (this[side]) this[side].insert(key); else this[side] = new Node(key);
};
Node.prototype.each = function (visit) {
    if (this.left) this.left.each(visit);
    visit(this.key);
    if (this.right) this.right.each(visit);
};

function primes(limit) {
    var composite = new Uint8Array(limit), found = [];
    for (var i = 2; i < limit; i++) {
        if (composite[i]) continue;
        found.push(i);
        for (var j = i * i; j < limit; j += i) composite[j] = 1;
    }
    return found;
}

function orbit(steps) {
    var body = { x: 1, y: 0, vx: 0, vy: 1 };
    while (steps--) {
        var pull = 0.01 / Math.pow(body.x * body.x + body.y * body.y, 1.5);
        body.vx -= body.x * pull; body.vy -= body.y * pull;
        body.x += body.vx * 0.01; body.y += body.vy * 0.01;
    }
    return body.x.toFixed(6);
}

var tree = new Node(50000), keys = [];
for (var i = 0; i < 4000; i++) tree.insert(random(100000));
tree.each(function (key) { keys.push(key); });
report(keys.map(function (key) { return key * 31 & 1023; }).filter(function (key) { return key % 3; })
           .reduce(function (sum, key) { return sum + key; }, 0));
report(primes(60000).slice(-50).join());
report(orbit(20000));
