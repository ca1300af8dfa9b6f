// Lints every JavaScript file in the repository, and type-checks those that are not tests.
// Run it from the root, as `make lint-js` does.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';

const here = '.ci/js';
const exempt = new Set(readFileSync(`${here}/exempt.txt`, 'utf8').split(/\r?\n/));

const files = execFileSync('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], { encoding: 'utf8' })
  .split('\0')
  .filter(file => /\.[cm]?js$/.test(file) && !exempt.has(file) && existsSync(file));

/** @param {string} file */
const isTest = file => /^test\/|(^|\/)testdata\/|[._]test\.[cm]?js$/.test(file);

/** @param {string} file */
const runsInNode = file => file.endsWith('.cjs') || /['"]node:\w/.test(readFileSync(file, 'utf8'));

/** @returns {boolean} whether the files pass */
function lint() {
  const options = ['--config', `${here}/eslint.config.js`, '--max-warnings', '0'];
  return spawnSync(`${here}/node_modules/.bin/eslint`, [...options, ...files], { stdio: 'inherit' }).status === 0;
}

/**
 * @param {string[]} sources
 * @param {string[]} platform the options that declare what their platform provides
 * @returns {boolean} whether they pass
 */
function typeCheck(sources, platform) {
  if (sources.length === 0) return true;
  const options = '--allowJs --checkJs --strict --noEmit --skipLibCheck --pretty false --target es2023 --module preserve';
  const tsc = spawnSync(`${here}/node_modules/.bin/tsc`, [...options.split(' '), ...platform, ...sources],
    { encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] });
  if (tsc.error) throw tsc.error;
  // tsc also reports on the exempt files that these import. A finding is a line, and the indented ones after it.
  const findings = tsc.stdout.split(/^(?=\S)/m).filter(Boolean);
  const ours = findings.filter(finding => !exempt.has(finding.split('(')[0]));
  process.stdout.write(ours.join(''));
  return tsc.status === 0 || (findings.length > 0 && ours.length === 0);
}

const sources = files.filter(file => !isTest(file));
const passes = [
  lint(),
  typeCheck(sources.filter(file => !runsInNode(file)), ['--lib', 'es2024,dom,dom.iterable']),
  typeCheck(sources.filter(runsInNode), ['--lib', 'es2023', '--types', 'node', '--typeRoots', `${here}/node_modules/@types`]),
];
console.log(`JavaScript files: ${files.length} linted, ${sources.length} type-checked`);
process.exitCode = passes.every(Boolean) ? 0 : 1;
