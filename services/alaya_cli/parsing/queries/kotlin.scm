;; self: this
;; super: super
;; builtin: Any Array Boolean Byte ByteArray Char Double Float Int List Long Map MutableList
;; builtin: MutableMap Nothing Pair Set Short String Unit JvmStatic Suppress Test
;; builtin: apply arrayOf check emptyList error lazy listOf mapOf mutableListOf mutableMapOf print
;; builtin: println require requireNotNull run setOf with
;; builtin: *.also *.apply *.let *.run *.takeIf *.toString .filter .forEach .map
;; helper: Mockito Truth coEvery coVerify every fail mock mockk verify whenever .isEqualTo

(class_declaration "interface" name: (_) @name) @interface
(class_declaration name: (_) @name) @class
(object_declaration name: (_) @name) @class
(type_alias type: (identifier) @name) @type
(function_declaration name: (_) @name) @function
(property_declaration
  (modifiers (property_modifier "const")) (variable_declaration . (identifier) @name)) @constant
(property_declaration
  "val" (variable_declaration . (identifier) @name) (#match? @name "^[A-Z][A-Z0-9_]*$")) @constant
(annotation [(user_type) @marker (constructor_invocation (user_type) @marker)]
  (#match? @marker "(^|[.])(Parameterized|Repeated)?Test$"))

(import (qualified_identifier) @imports (identifier)? @alias)
(type_parameter . (identifier) @local)
(enum_entry (identifier) @ignored)

; Only a class has a constructor to call.
(class_declaration "interface" (delegation_specifiers (delegation_specifier (user_type) @extends)))
(delegation_specifier (constructor_invocation (user_type) @extends))
(delegation_specifier [(user_type) @implements (explicit_delegation (user_type) @implements)])
(call_expression . [(identifier) (navigation_expression) (unary_expression)] @calls)
(user_type) @uses
