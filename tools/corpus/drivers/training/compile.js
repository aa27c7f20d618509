// Compiles libraries without running them.
for (var round = 0; round < 3; round++)
    inputs.forEach(function (source) { report(typeof new Function(source) + source.length); });
