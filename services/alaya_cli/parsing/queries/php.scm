;; self: this self static
;; super: parent
;; sigil: $
;; builtin: array_filter array_key_exists array_keys array_map array_merge array_values count empty
;; builtin: explode implode in_array is_array is_int is_null is_object is_string isset sprintf
;; builtin: str_replace strlen strpos strtolower substr trim NULL TRUE FALSE PHP_EOL Test
;; helper: Mockery .createMock .createStub .expectException* .fail .getMock* .method .once .willReturn

(class_declaration name: (_) @name) @class
(enum_declaration name: (_) @name) @type
(interface_declaration name: (_) @name) @interface
(trait_declaration name: (_) @name) @interface
(function_definition name: (_) @name) @function
(method_declaration name: (_) @name (#match? @name "^test")) @test.named
(method_declaration name: (_) @name) @method
(const_element . (name) @name) @constant
(function_call_expression
  function: (name) @_runner
  arguments: (arguments . (argument [(string) (encapsed_string)] @name) . (argument (anonymous_function)))
  (#any-of? @_runner "it" "test")) @test.top
(attribute [(name) (qualified_name)] @marker (#match? @marker "(^|\\\\)Test$"))
(declaration_list (comment) @marker (#match? @marker "@test\\b"))

(namespace_use_declaration) @imports.group
(require_expression (string) @imports.path)
(require_once_expression (string) @imports.path)
(include_expression (string) @imports.path)
(include_once_expression (string) @imports.path)
(namespace_definition name: (_) @ignored)

(base_clause [(name) (qualified_name)] @extends)
(class_interface_clause [(name) (qualified_name)] @implements)
(use_declaration [(name) (qualified_name)] @implements)
(function_call_expression function: [(name) (qualified_name)] @calls)
(member_call_expression object: (_) @receiver name: (name) @calls)
(nullsafe_member_call_expression object: (_) @receiver name: (name) @calls)
(scoped_call_expression scope: (_) @receiver name: (name) @calls)
(object_creation_expression [(name) (qualified_name)] @calls)
(attribute [(name) (qualified_name)] @uses)
(named_type) @uses
