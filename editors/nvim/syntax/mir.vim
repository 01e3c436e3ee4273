" LLVM Machine IR. Every item ends with its line, so a huge file needs no synchronisation.
" Of two matches that start at one place, the later wins.

if exists('b:current_syntax')
  finish
endif

syntax iskeyword @,48-57,_,-
syntax sync maxlines=1

syntax keyword mirFlag implicit implicit-def def internal dead killed undef early-clobber renamable debug-use tied-def
syntax keyword mirFlag frame-setup frame-destroy nnan ninf nsz arcp contract afn reassoc nuw nsw exact nofpexcept
syntax keyword mirFlag unpredictable noconvergent nneg disjoint nusw samesign inbounds
syntax keyword mirFlag volatile non-temporal dereferenceable invariant
syntax keyword mirKeyword load store from into align basealign addrspace debug-location debug-instr-number
syntax keyword mirKeyword intrinsic intpred floatpred shufflemask blockaddress target-flags landing-pad
syntax keyword mirKeyword define declare attributes target
syntax keyword mirBoolean true false
syntax keyword mirType void ptr half bfloat float double

syntax match mirNumber /\<-\=\%(0x[HKLMR]\=\x\+\|\d\+\%(\.\d\+\%([eE][-+]\=\d\+\)\=\)\=\)\>/
syntax match mirOpcode /\<\l\{,2}\d\=\u\w*\>/
syntax match mirOpcode /\%(\s= \)\@3<=\a\w*\>/
syntax match mirType /\<[spif]\d\+\>/
syntax match mirField /\<\a[[:alnum:]_-]*\ze\s*:\%(\s\|$\)/
syntax match mirVirtualRegister /%[[:alnum:]_$-]\+/ nextgroup=mirIndex,mirClass
syntax match mirIndex /\.\w\+/ contained nextgroup=mirClass
syntax match mirClass /:\w\+/hs=s+1 contained
syntax match mirPhysicalRegister /\$\w\+/
syntax match mirIndex /%subreg\.\w\+/
syntax match mirObject /%\%(stack\|fixed-stack\|const\|jump-table\|ir\|ir-block\)\.[[:alnum:]_$.-]*/
syntax match mirBlock /%\=\<bb\.\d\+\%(\.[[:alnum:]_$.-]\+\)\=/
syntax match mirGlobal /[@&][[:alnum:]_$.-]*/
syntax match mirMetadata /![[:alnum:]_.-]\+/
syntax match mirString /"[^"]*"\|'[^']*'\|`[^`]*`/
syntax match mirDocument /^\%(---\|\.\.\.\)/
syntax match mirComment /\/\*.\{-}\*\//
syntax match mirComment /;.*\|\S\@1<!#\d\@!.*/ contains=mirDirective,mirTodo
syntax match mirDirective /\%([#;]\s*\)\@8<=\u[A-Z0-9_-]\+\%({LITERAL}\)\=:/ contained
syntax keyword mirTodo TODO FIXME XXX NOTE contained
syntax match mirSlotIndex /^\d\+B\ze\t/
syntax match mirBanner /^\%([#;] \)\=\*\*\* IR \%(Dump\|Pass\) .*/
syntax match mirError /^\*\*\* Bad machine code: .*/

highlight default link mirFlag StorageClass
highlight default link mirKeyword Keyword
highlight default link mirBoolean Boolean
highlight default link mirType Type
highlight default link mirNumber Number
highlight default link mirOpcode Function
highlight default link mirField Statement
highlight default link mirVirtualRegister Identifier
highlight default link mirIndex Constant
highlight default link mirClass Type
highlight default link mirPhysicalRegister Special
highlight default link mirObject Constant
highlight default link mirBlock Label
highlight default link mirGlobal Identifier
highlight default link mirMetadata PreProc
highlight default link mirString String
highlight default link mirDocument PreProc
highlight default link mirComment Comment
highlight default link mirDirective SpecialComment
highlight default link mirTodo Todo
highlight default link mirSlotIndex Comment
highlight default link mirBanner Title
highlight default link mirError Error
highlight default @lsp.mod.dead.mir cterm=strikethrough gui=strikethrough
highlight default @lsp.mod.undef.mir cterm=italic gui=italic

let b:current_syntax = 'mir'
