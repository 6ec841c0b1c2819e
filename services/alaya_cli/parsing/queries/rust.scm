;; self: self Self
;; builtin: Arc Box Err HashMap None Ok Option Rc Result Some String Vec Box.* String.* Vec.* drop
;; builtin: assert assert_eq assert_ne cfg debug_assert debug_assert_eq eprintln format matches panic
;; builtin: print println todo unimplemented unreachable vec write writeln
;; builtin: *.as_ref *.as_str *.clone *.collect *.expect *.into *.into_iter *.iter *.map_err
;; builtin: *.to_owned *.to_string *.unwrap .and_then .filter .is_empty .len .map .ok .unwrap_or

(function_item name: (_) @name) @function
(function_signature_item name: (_) @name) @function
(macro_definition name: (_) @name) @function
(struct_item name: (_) @name) @class
(union_item name: (_) @name) @class
(enum_item name: (_) @name) @type
(type_item name: (_) @name) @type
(trait_item name: (_) @name) @interface
(const_item name: (_) @name (#not-eq? @name "_")) @constant
(static_item name: (_) @name) @constant
(impl_item type: (_) @name) @scope
(attribute . [(identifier) (scoped_identifier)] @marker
  (#match? @marker "(^|::)(test|rstest|test_case|bench)$"))

(use_declaration argument: (_) @imports.group)
(extern_crate_declaration name: (_) @imports alias: (_)? @alias)
(mod_item name: (_) @imports.child !body)
(mod_item body: (_) @inline)
(type_parameter name: (_) @local)
(attribute) @ignored
(type_binding name: (_) @ignored)

(impl_item trait: (_) @implements)
(trait_item
  bounds: (trait_bounds [(type_identifier) (scoped_type_identifier) (generic_type)] @extends))
(call_expression function: (_) @calls)
(macro_invocation macro: (_) @calls)
; The arguments of a macro are left as tokens, and most of a test is in `assert!`.
(token_tree (identifier) @calls.token . (token_tree . "("))
(scoped_type_identifier) @uses
(type_identifier) @uses
