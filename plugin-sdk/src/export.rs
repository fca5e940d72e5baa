/// Exports a plugin's entry points: `export!(engine: MyEngine)` or `export!(connector: MyConnector)`.
///
/// `export!(prepare: function)` names a function that fills statics, for Wizer to run once when the module is built.
/// It cannot call the host, and the plugin must work without it.
#[macro_export]
macro_rules! export {
    (engine: $plugin:ty) => {
        $crate::export!(@entries
            postern_scan => <$plugin as $crate::Engine>::scan,
            postern_judge_activity => <$plugin as $crate::Engine>::judge_activity,
            postern_learn => <$plugin as $crate::Engine>::learn,
            postern_find_apps => <$plugin as $crate::Engine>::find_apps,
            postern_parse_feed => <$plugin as $crate::Engine>::parse_feed,
            postern_test_connection => <$plugin as $crate::Engine>::test_connection
        );
    };
    (connector: $plugin:ty) => {
        $crate::export!(@entries
            postern_test_connection => <$plugin as $crate::Connector>::test_connection,
            postern_fetch => <$plugin as $crate::Connector>::fetch,
            postern_parse_import => <$plugin as $crate::Connector>::parse_import,
            postern_act => <$plugin as $crate::Connector>::act,
            postern_discover => <$plugin as $crate::Connector>::discover,
            postern_sync => <$plugin as $crate::Connector>::sync
        );
    };
    (prepare: $function:path) => {
        #[allow(unsafe_code)]
        const _: () = {
            #[unsafe(export_name = "wizer-initialize")]
            extern "C" fn postern_prepare() {
                $function()
            }
        };
    };
    (@entries $($name:ident => $method:expr),+) => {
        #[allow(unsafe_code)]
        const _: () = {
            // The name stamps the module with the major version of the API that it was built for.
            #[unsafe(no_mangle)]
            extern "C" fn postern_api_1() {}

            $(
                #[unsafe(no_mangle)]
                extern "C" fn $name() -> i32 {
                    $crate::runtime::serve($method)
                }
            )+
        };
    };
}
