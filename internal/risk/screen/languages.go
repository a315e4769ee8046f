package screen

// These languages are screened whole, since telling their strings from their code takes a parser.

// loads matches the loading of one of the JavaScript modules.
func loads(modules string) string {
	return `(?:require|from|import)\s*\(?\s*["'` + "`" + `](?:node:|npm:)?` + words(modules)
}

// JavaScript stands for TypeScript too.
var JavaScript = &Language{
	Extensions: []string{"", ".js", ".mjs", ".cjs", ".ts"},
	variable:   lazy(`\b(?:process|Bun)\.env(?:\.|\[["'])(\w+)`),
	harm: lazy(loads(`cluster worker_threads https? http2 net tls dgram dns vm inspector module repl bun zx shelljs cross-spawn simple-git ws axios
		got undici node-fetch superagent ssh2 nodemailer pg postgres mysql2? i?o?redis mongodb mongoose knex playwright puppeteer openai aws-sdk
		del trash dotenv stripe firebase-admin gh-pages`) + `|["']@(?:prisma|aws-sdk|google-cloud|azure|octokit|anthropic-ai|supabase|playwright)/|` +
		`\b(?:require|import)\s*\(\s*(?:[^"'\s]|["'][^"'\n]*["']\s*\+)|\b(?:process|globalThis|global|Bun|Deno)\s*\[|=\s*(?:process|Bun|Deno)\s*(?:[;\n]|$)|\$` + "`|" +
		`\.constructor\s*\(|\bFunction\s*\(|\b(?:rm|rmdir|cp|rmSync|rmdirSync|cpSync)\s*\(|` +
		words(`child_process execa execSync execFile\w* spawn\w* WebSocket XMLHttpRequest EventSource Worker eval rimraf removeSync emptyDir\w*
		rmSync homedir userInfo l?ch(?:mod|own)\w* symlink\w* linkSync getBuiltinModule process\.(?:env|kill|binding|dlopen|chdir|execve|loadEnvFile)
		Bun\.(?:serve|connect|listen|env|sql|redis|s3|secrets) Deno\.(?:Command|run|remove\w*|connect\w*|listen\w*|serve|env|kill|chdir)`) + `|Bun\.\$|\bfetch\s*[(,;)]|fs-extra[\s\S]*\bremove\b`).find,
	writes:  lazy(words(`(?:write|append|output)\w*(?:File|Json)\w* createWriteStream Bun\.write copyFile\w* rename\w* move\w* mkdir\w* truncate\w* openSync Database\w*`)),
	deletes: lazy(words(`unlink\w*`)),
}

// Ruby is that language.
var Ruby = &Language{
	Extensions: []string{"", ".rb"},
	variable:   lazy(`\bENV(?:\[|\.fetch\()["'](\w+)["']`),
	harm: lazy("`" + `|%x\W|[\w(] ?["']\s*\|[^|]|Net::|config/(?:environment|application)|` + words(`system exec spawn fork syscall popen\w* Open3 PTY Process\.kill
		net/\w+ open-uri URI\.open \w*Socket TCPServer socket Faraday HTTParty RestClient Aws Octokit PG Mysql2 Redis Mongo Sequel establish_connection
		eval \w+_eval send public_send __send__ const_get Marshal Fiddle rm_rf? remove_(?:dir|entry\w*) rmtree cp_r ENV Dotenv Dir\.(?:home|chdir)
		chmod\w* chown\w* symlink ln_sf?`)).find,
	writes:  lazy(`,\s*["'][rbt]*[wa+][bt+]*["']|` + words(`(?:bin)?write FileUtils rename mkdir\w* truncate SQLite3`)),
	deletes: lazy(words(`File\.delete unlink rm rm_f rmdir remove_file`)),
}

// Perl is that language.
var Perl = &Language{
	Extensions: []string{"", ".pm"},
	variable:   lazy(`\$ENV\{["']?(\w+)["']?\}`),
	harm: lazy("`" + `|["']\s*-?\||\|-?\s*["']|[/}#!|,~][a-z]*e[a-z]*e[a-z]*\s*(?:;|$)|[$%]ENV|\b(?:IPC|Net|HTTP|LWP|Mojo|WWW)::|` +
		words(`system exec qx readpipe fork syscall kill eval socket Socket LWP DBI rmtree remove_tree chmod chown chdir symlink`)).find,
	writes:  lazy(`["']\s*\+?>|` + words(`rename mkdir make_path copy move truncate sysopen write_file spew\w*`) + `|\$\^I`),
	deletes: lazy(words(`unlink rmdir`)),
}

// PHP is that language.
var PHP = &Language{
	Extensions: []string{""},
	variable:   lazy(`(?:\bgetenv\(|\$_ENV\[)["'](\w+)["']`),
	harm: lazy("`" + `|\$\w+\s*\(|\$_(?:ENV|SERVER)|bootstrap/app|(?i)` + words(`exec shell_exec system passthru popen proc_open pcntl_\w+ posix_kill Process
		curl_\w+ p?fsockopen socket_\w+ stream_socket_\w+ ftp_\w+ mail GuzzleHttp PDO mysqli\w* pg_\w+ Redis eval assert create_function call_user_func\w*
		unserialize FFI getenv phpinfo Dotenv deleteDirectory chmod chown chdir symlink`)).find,
	writes:  lazy(`,\s*["'][rbt]*[waxc+][bt+]*["']|` + words(`file_put_contents copy rename mkdir touch SQLite3`)),
	deletes: lazy(words(`unlink rmdir`)),
}

// Lua is that language.
var Lua = &Language{
	Extensions: []string{"", ".lua"},
	variable:   lazy(`\bos\.getenv\(["'](\w+)["']`),
	harm:       lazy(`\b(?:os|io|_G)\s*\[|` + words(`execute popen load loadstring loadlib ffi socket http posix getenv`)).find,
	writes:     lazy(`["'][rb]*[wa+][b+]*["']|` + words(`rename output`)),
	deletes:    lazy(words(`os\.remove`)),
}

// Nix has no effects of its own, so only what its expressions fetch or read counts.
var Nix = &Language{
	variable: lazy(`\bgetEnv "(\w+)"`),
	harm:     lazy(`getFlake\s*\(?\s*"|builtins\.?["$]|\b(?:import|inherit)\s*\(?\s*(?:[~/]|\.\./)|` + words(`fetch\w+ exec getEnv readFile readDir filterSource`)).find,
}
