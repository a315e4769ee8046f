package program

import (
	"slices"
	"strings"

	"tyba/internal/grant"
	"tyba/internal/risk/address"
	"tyba/internal/risk/effect"
	"tyba/internal/risk/hole"
)

func databases() table {
	return table{
		"psql pgcli":          sqlClient(`-AaeHlqtwxX -cdFpPUv= -h% -f! -o> --command= --dbname= --port= --username= --host% --file! --csv --list --no-psqlrc --tuples-only --no-align`, "-c --command"),
		"mysql mariadb mycli": sqlClient(`-BENstv -DePu= -p? -h% --execute= --database= --user= --port= --password? --host% --batch --table`, "-e --execute"),
		"clickhouse-client cqlsh sqlcmd cockroach": opaqueClient,
		"sqlite3 duckdb":       sqlite,
		"mongo mongosh":        opaqueClient,
		"redis-cli valkey-cli": redis,
		"pg_isready":           alone(effect.Query, `-h% --host%`),
		"pg_dump pg_dumpall mysqldump mongodump createdb": both(always(effect.UnknownFiles), alone(effect.Query, `-h% --host% --uri% -f> --file>`)),
		"dropdb dropuser pg_restore mongorestore":         always(effect.Destroy),
		"mysqladmin": given("drop", effect.Destroy, always(effect.Service)),
		`prisma drizzle-kit knex sequelize sequelize-cli typeorm mikro-orm alembic flyway liquibase goose migrate dbmate atlas diesel sqlx
			sea-orm-cli supabase phinx dotnet-ef`: migrations,
	}
}

// migrations is a tool that changes a database's schema. Going forward is project work, and going back loses data.
func migrations(c *call) {
	var words []string
	for _, arg := range c.args {
		if isWord(arg) && len(words) < 2 {
			words = append(words, arg)
		}
		for part := range strings.SplitSeq(strings.ToLower(arg), ":") {
			if among(part, `reset drop drop-all dropall clean down down-to downgrade revert undo redo fresh refresh wipe
				--force-reset --accept-data-loss --no-backup`) || strings.HasPrefix(part, "rollback") || part == "--force" && c.says("push") {
				c.note(effect.Destroy, c.name+" "+arg)
			}
		}
		if _, value, _ := strings.Cut("="+arg, "="); address.IsRemote(value) && !strings.HasPrefix(value, "sqlite") && !strings.HasPrefix(value, "file") {
			c.does(effect.Network)
		}
	}
	if c.migratesBack(true) {
		c.does(effect.Destroy)
	}
	switch {
	case c.says("execute query"):
		opaqueClient(c)
	case c.name == "supabase" && c.says("push deploy link login secrets projects"):
		c.does(effect.Publish)
	default:
		c.mention(c.args...)
		c.name = strings.Join(append([]string{c.name}, words...), " ")
		c.noteCommand()
		c.grantableByName(effect.RunProject)
	}
}

var (
	losesData = lazyRegexp(`(?i)\b(drop|truncate|delete|flushall|flushdb)\b|\bupdate\s+(\S+\s+){1,4}set\b|\.(drop\w*|delete\w+|remove|update\w+)\(`)
	// onlySelects matches one statement that starts like a query, or a client's command that describes the schema.
	onlySelects = lazyRegexp(`(?i)^\s*((select|with|show|describe|desc|explain|values|pragma\s+(table|index|foreign_key)_\w+)\b[^\\]*|\\(d\w*|l)\+?( [\w.*"]+)?|\.(tables|schema|indexes|headers|mode)( [\w%]+)?)?\s*$`)
	// sideEffects are the words by which a query writes, runs something or reaches files.
	sideEffects = lazyRegexp(`(?i)\b(insert|update|merge|into|create|alter|grant|copy|attach|call|analyze|load\w*|\w*file\w*|edit|fsdir|fts3_tokenizer|set_config|setval|nextval|dblink\w*|lo_\w+|pg_(terminate|cancel|reload|read|ls)\w*|read_\w+)\b|\n\s*\.|` +
		`\b(\w+_)?(drop|delete|truncate|purge|reset|create|promote|switch|refresh|schedule|notify|exec|execute)(_\w+)?\s*\(`)
	sqlStrings = lazyRegexp(`'[\w %.,:@/-]*'`)
)

// readsOnly records what SQL statements destroy, and reports whether they only read.
func (c *call) readsOnly(statements []string) bool {
	reads := len(statements) > 0
	for _, sql := range statements {
		if !strings.ContainsAny(sql, `"$\`+"`") && !strings.Contains(sql, "--") && !strings.Contains(sql, "/*") {
			sql = sqlStrings().ReplaceAllString(sql, "''")
		}
		if losesData().MatchString(sql) {
			c.does(effect.Destroy)
		}
		reads = reads && !hole.Wild(sql) && !sideEffects().MatchString(sql) &&
			!slices.ContainsFunc(strings.Split(sql, ";"), func(s string) bool { return !onlySelects().MatchString(s) })
	}
	if !reads {
		c.does(effect.Arbitrary)
	}
	return reads
}

func sqlClient(s spec, commandFlags string) rule {
	return func(c *call) {
		a := c.strict(s)
		for _, database := range append(a.values("-d --dbname"), a.operands...) {
			if address.IsRemote(database) || strings.Contains(database, "host") && strings.Contains(database, "=") || strings.Contains(database, "service=") || hole.Wild(database) {
				c.does(effect.Network)
			}
		}
		statements := a.values(commandFlags)
		if len(statements) == 0 && !a.has("-l --list") {
			statements = []string{c.Stdin}
		}
		if c.readsOnly(append(statements, "")) {
			c.grantable(effect.Query, grant.New(grant.Query, c.name))
		}
	}
}

func sqlite(c *call) {
	a := c.strict(`LONG -readonly -header -noheader -column -csv -json -line -list -table -box -markdown -batch -bail -separator= -cmd= -c= -init!`)
	statements := append(a.values("-cmd -c"), a.from(1)...)
	if len(a.operands) < 2 && !a.has("-c") {
		statements = append(statements, c.Stdin)
	}
	file := a.operand(0)
	if strings.HasPrefix(file, "file:") {
		file, _, _ = strings.Cut(file[len("file:"):], "?")
		if strings.ContainsAny(file, "%#") {
			file = hole.Any
		}
	}
	c.read(file)
	if !c.readsOnly(statements) {
		c.write(file)
		return
	}
	switch {
	case c.name == "duckdb":
		c.does(effect.Arbitrary) // its queries can read any file or address
	case !a.has("-readonly"):
		c.grantable(effect.Query, grant.New(grant.Query, c.name)) // even a query may create the file or write its journal
	}
}

// opaqueClient is a database client whose language is not understood beyond the words that lose data.
func opaqueClient(c *call) {
	c.does(effect.Arbitrary)
	if losesData().MatchString(strings.Join(c.args, " ") + " " + c.Stdin) {
		c.does(effect.Destroy)
	}
	addresses := append(spec(`-hS= --host=`).parse(c.args).values("-h -S --host"), slices.DeleteFunc(slices.Clone(c.args), func(arg string) bool { return !address.IsURL(arg) })...)
	if slices.ContainsFunc(addresses, func(target string) bool { return !address.IsLocal(target) }) {
		c.does(effect.Network)
	}
}

func redis(c *call) {
	a := c.strict(`STOP -anp= -hu% --raw --scan --pattern=`)
	switch verb := strings.ToLower(a.operand(0)); {
	case among(verb, "ping info get mget keys scan type ttl exists dbsize hget hgetall hkeys llen lrange smembers scard zrange zcard xlen xrange"), verb == "" && a.has("--scan"):
		c.grantable(effect.Query, grant.New(grant.Query, c.name))
	case among(verb, "flushall flushdb del unlink shutdown"):
		c.does(effect.Destroy)
	default:
		c.readsOnly([]string{c.Stdin + hole.Any})
	}
}
