package screen

import (
	"cmp"
	"regexp"
	"strings"
)

// Python is screened outside its strings, since its scripts often edit source code that has any word in it.
var Python = &Language{
	code: pythonCode, strings: pythonText, harm: pythonHarm, Extensions: []string{".py", "/__init__.py"},
	variable: lazy(`\b(?:os\.)?(?:environ(?:\.get\(|\.setdefault\(|\.pop\(|\[)|getenv\()\s*["'](\w+)["']`),
	writes: lazy(`(?:open|File)\((?:[^\n]*(?:,|mode\s*=))?\s*["'][rbt]*[wax+][bt+]*["']|` + words(`write_\w+ O_\w+ inplace save\w* to_(?:csv|parquet|excel|pickle) copy(?:2|file) shutil
		rename os\.replace mkdir makedirs touch sqlite3`) + `|\.replace\([^,()]*\)|\.write\(\s*["'][\w./-]+\.\w+["']`),
	deletes: lazy(words(`unlink rmdir os\.remove`) + `|import[^\n;]*\bremove\b`),
}

var (
	pythonText    = lazy(`(?s)#[^\n]*|(?:\b[rRbBuUfFtT]{1,2})?(?:"""(?:\\.|[^\\])*?"""|'''(?:\\.|[^\\])*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')`)
	urlScheme     = lazy(`^[\w+]+://`)
	interpolation = lazy(`\{[^{}]*\}`)
	pythonImport  = lazy(`\b(?:from\s+([\w.]+)\s+)?import\b\s*(\([^)]*\)|[^\n;]*)`)

	harmlessModule = lazy(`^(?:urllib\.(?:parse|error)|importlib\.(?:metadata|resources)|http\.(?:HTTPStatus|cookies))\b`)
	harmfulModule  = lazy(`^` + words(`subprocess multiprocessing pty ctypes signal posix _\w+[^_] socket\w* ssl urllib http ftplib smtplib imaplib
		poplib telnetlib xmlrpc webbrowser pip ensurepip venv importlib imp runpy pkgutil pickle marshal shelve builtins code codeop
		timeit pdb cProfile profile pydoc netrc getpass pwd winreg`))
	// harmfulLibrary is for installed ones, which scripts also import only to look at their versions or tables.
	harmfulLibrary = lazy(`^` + words(`pexpect sh plumbum invoke fabric cffi psutil dill urllib\d httpx httplib2 requests aiohttp paramiko websockets? grpc
		pycurl selenium playwright boto3 botocore google\.cloud azure docker kubernetes openai anthropic litellm github stripe psycopg2? pymysql
		mysql MySQLdb asyncpg pymongo redis sqlalchemy elasticsearch pika kafka git dulwich send2trash keyring dotenv
		decouple huggingface_hub supabase slack_sdk pyodbc google\.genai firebase_admin twilio`))
	harmfulName = lazy(`(?:^|[^.\w])eval\b|\.eval\([^)]|[^\x00-\x7f]|cwd\(\)\.parent|\.home\b|sys\.modules|` +
		words(`exec from_pretrained nltk\.download hub\.load __import__ __builtins__ __subclasses__ __globals__ __loader__ globals breakpoint
		subprocess\w* create_subprocess_\w+ ProcessPoolExecutor open_connection create_connection start_server urlopen urlretrieve
		rmtree removedirs copytree extractall unpack_archive environb? getenvb? expanduser expandvars load_dotenv
		l?chmod l?chown symlink\w* hardlink_to pardir`))
	// harmfulInOS are words that are harmless as the names of a script's own variables.
	harmfulInOS = lazy(words(`system popen spawn\w+ posix_spawnp? exec[lv]p?e? fork\w* startfile kill\w* f?chdir getattr vars __dict__`) + `|\b(?:link|move)\(`)
	usesOS      = lazy(words(`os shutil`))
)

// pythonCode drops comments and strings. It keeps what a formatted string evaluates, and the scheme of one that is an address.
func pythonCode(text string) string {
	whole := false
	code := pythonText().ReplaceAllStringFunc(text, func(token string) string {
		prefix := token[:strings.IndexAny(token, `#"'`)]
		kept := ` "` + urlScheme.find(strings.TrimLeft(token[len(prefix):], `"'`)) + `" `
		if !strings.ContainsAny(prefix, "fFtT") {
			return kept
		}
		// Newer Pythons let a string's own quotes stand inside its braces, and then this is not where it ends.
		whole = whole || strings.Count(token, "{") > strings.Count(token, "}")
		return kept + strings.Join(interpolation().FindAllString(token, -1), " ") + " "
	})
	if whole {
		code = text
	}
	return strings.ReplaceAll(code, "\\\n", " ")
}

func pythonHarm(code string) string {
	uncalled := map[string]bool{}
	for _, statement := range pythonImport().FindAllStringSubmatch(code, -1) {
		for imported := range strings.SplitSeq(strings.Trim(statement[2], "()"), ",") {
			module := strings.TrimPrefix(statement[1]+"."+strings.TrimSpace(imported), ".")
			if harm := harmfulModule.find(module); harm != "" && harmlessModule.find(module) == "" {
				return harm
			}
			switch library := harmfulLibrary.find(module); {
			case library == "", uncalled[module]:
			case module != library || mayCall(code, library):
				return library
			default:
				uncalled[module] = true
			}
		}
	}
	inOS := ""
	if usesOS.find(code) != "" {
		inOS = harmfulInOS.find(strings.ReplaceAll(code, "platform.system", ""))
	}
	return cmp.Or(inOS, harmfulName.find(code))
}

// mayCall reports whether code calls something of a module, or gives that another name.
func mayCall(code, module string) bool {
	name := `\b` + regexp.QuoteMeta(module) + `\b`
	return regexp.MustCompile(name + `[\w.]*\s*[(\[]|(?:=|getattr\(|map\(|submit\(|partial\()\s*` + name).MatchString(code)
}
