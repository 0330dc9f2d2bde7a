// The tweets that address one user.
{{interactions}} AND b.id = $target AND {{author}}
RETURN t.id AS id, t.month AS month, r.kind AS kind
