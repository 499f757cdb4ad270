title='glua, the Lua interpreter that Argo CD embeds'

pins() { cat "$toolchain"/go/lua/go.{mod,sum}; }

recipe() { go_programs "$1" lua; }
