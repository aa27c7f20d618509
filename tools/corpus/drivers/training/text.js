// Regular expressions, strings and JSON: inputs are a text and a JSON table of countries.
var counts = {};
inputs[0].toLowerCase().match(/[a-z]+/g).forEach(function (word) { counts[word] = (counts[word] || 0) + 1; });
report(Object.keys(counts).map(function (word) { return word + "=" + counts[word]; }).join());
report(inputs[0].split("\n").map(function (line) {
    return line.trim().replace(/\b(\w)(\w*)ing\b/g, "$1-$2").replace(/["<>&]/g, encodeURIComponent);
}).join(" "));
for (var round = 0; round < 12; round++) {
    var countries = JSON.parse(inputs[1])["3166-1"];
    report(JSON.stringify(countries.filter(function (country) {
        return country.name.indexOf("a") >= 0 && parseInt(country.numeric, 10) > round * 20;
    }), null, round % 3));
}
