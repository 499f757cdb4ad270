// Each script asks `flux-radius __complete`, whose last line is `:4` unless file names are wanted.

const bash = String.raw`_flux_radius() {
  local line words answer
  # Not COMP_WORDS, which splits --flag=value.
  read -ra words <<<"@{COMP_LINE:0:COMP_POINT}"
  [[ @{COMP_LINE:COMP_POINT-1:1} == ' ' ]] && words+=('')
  answer=$("@{words[0]}" __complete "@{words[@]:1}" 2>/dev/null)
  COMPREPLY=()
  while IFS=$'\t' read -r line _; do
    case $line in
      :0) compopt -o default 2>/dev/null ;;
      :* | '') ;;
      *) COMPREPLY+=("$(printf %q "$line")") ;;
    esac
  done <<<"$answer"
}
complete -F _flux_radius flux-radius
`;

const zsh = String.raw`#compdef flux-radius
_flux-radius() {
  local -a lines candidates
  lines=("@{(@f)$("@{words[1]}" __complete "@{(@)words[2,CURRENT]}" 2>/dev/null)}")
  candidates=("@{(@)lines[1,-2]//:/\\:}")
  candidates=("@{(@)candidates/$'\t'/:}")
  compset -P '--*='
  if [[ @{lines[-1]} == :0 ]]; then _files; else _describe flux-radius candidates; fi
}
if [[ @{funcstack[1]} == _flux-radius ]]; then _flux-radius; else compdef _flux-radius flux-radius; fi
`;

const fish = String.raw`function __flux_radius_complete
  set -l words (commandline -opc)
  set -l current (commandline -ct)
  set -l lines ($words[1] __complete $words[2..] "$current" 2>/dev/null)
  set -l flag (string match -r -- '^--[^=]+=' "$current")
  if test "$lines[-1]" = :0
    __fish_complete_path "$current"
  else
    for line in $lines[1..-2]
      printf '%s\n' "$flag$line"
    end
  end
end
complete -c flux-radius -f -a '(__flux_radius_complete)'
`;

/** Above, `@{` stands for the shell's `${`, which a template literal would take for its own. */
function withExpansions(script: string): string {
  return script.replaceAll('@{', '${');
}

export const SCRIPTS = { bash: withExpansions(bash), zsh: withExpansions(zsh), fish };
