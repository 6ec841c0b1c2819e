;; builtin: NULL EOF FILE true false sizeof defined offsetof va_arg va_end va_list va_start
;; builtin: assert calloc exit fprintf free malloc memcmp memcpy memmove memset printf puts realloc
;; builtin: snprintf sprintf strchr strcmp strcpy strlen strncmp strncpy __attribute__
;; builtin: wchar_t
;; helper: TEST_CHECK CHECK REQUIRE FAIL will_return mock

; Among macros, a statement may be misread as a function.
(function_definition
  declarator: (function_declarator declarator: (identifier) @name)
  (#any-of? @name "if" "for" "switch" "while")) @nothing
(function_definition
  declarator: (function_declarator declarator: (identifier) @name (#match? @name "^test_"))) @test.named
(function_definition declarator: [
  (function_declarator declarator: (identifier) @name)
  (function_declarator declarator: (parenthesized_declarator (identifier) @name))
  (function_declarator declarator: (parenthesized_declarator
    (pointer_declarator (function_declarator declarator: (identifier) @name))))
  (pointer_declarator declarator: [
    (function_declarator declarator: (identifier) @name)
    (pointer_declarator declarator: (function_declarator declarator: (identifier) @name))])])
  @function ; if cpp
  ; Where `#if` leaves a brace open, the functions after it only seem to be inside.
  @function.top ; if c
(preproc_function_def name: (_) @name) @function.top
(preproc_def name: (_) @name value: (_)) @constant.top
; An include guard says nothing.
(preproc_def name: (_) @name !value (#not-match? @name "_(H|HH|HPP|INCLUDED)_*$")) @constant.top
(type_definition type: [
  (struct_specifier name: (type_identifier) @name body: (_))
  (union_specifier name: (type_identifier) @name body: (_))] @class.top)
(type_definition type: (enum_specifier name: (type_identifier) @name body: (_)) @type.top)
(struct_specifier name: (_) @name body: (_)) @class
(union_specifier name: (_) @name body: (_)) @class
(enum_specifier name: (_) @name body: (_)) @type
(type_definition declarator: [
  (type_identifier) @name
  (pointer_declarator declarator: (type_identifier) @name)
  (array_declarator declarator: (type_identifier) @name)
  (function_declarator declarator: (type_identifier) @name)
  (function_declarator (parenthesized_declarator (pointer_declarator (type_identifier) @name)))
  (pointer_declarator
    (function_declarator (parenthesized_declarator (pointer_declarator (type_identifier) @name))))]) @type
(declaration
  (type_qualifier ["const" "constexpr"])
  declarator: (init_declarator declarator: [
    (identifier) @name
    (array_declarator declarator: (identifier) @name)
    (pointer_declarator declarator: [(identifier) @name (array_declarator declarator: (identifier) @name)])])) @constant

(preproc_include path: [(string_literal) (system_lib_string)] @imports.path)
(preproc_ifdef name: (_) @ignored)
(enumerator name: (_) @ignored)
(preproc_def name: (_) @ignored)

(call_expression function: (_) @calls)
(type_identifier) @uses
